// What differs when Terraform runs on Windows. The code is handed that platform's facts.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { watchParent } from "../../src/plugin/parent-process";
import { agentSocket } from "../../src/ssh/connect/agent-socket";
import { shellFor } from "../../src/ssh/connect/proxy-command";
import { expandCommand } from "../../src/ssh/connect/tokens";

const windows = (env = {}) => ({ platform: "win32", env });

test("a proxy command runs under cmd.exe, as it was typed and with no console of its own", () => {
  const command = String.raw`"C:\Program Files\cloudflared.exe" access ssh --hostname web`;
  const shell = shellFor(command, windows({ ComSpec: String.raw`C:\Windows\cmd.exe` }));
  expect([shell.file, shell.args]).toEqual([String.raw`C:\Windows\cmd.exe`, ["/d", "/s", "/c", `"${command}"`]]);
  expect(shell.options).toEqual({ windowsVerbatimArguments: true, windowsHide: true });
  expect(shellFor(command, windows()).file).toBe("cmd.exe");
});

test("no value in a proxy command can name a variable of cmd.exe", () => {
  const values = { h: "fe80::1%eth0", k: "web", n: "web", p: "22", r: "%TOKEN%" };
  expect(expandCommand("nc %h", values)).toBe("nc fe80::1%eth0");
  expect(() => expandCommand("nc %r", values)).toThrow(/cannot go into a proxy command/);
});

test("the agent is at OpenSSH's named pipe, unless another pipe is named", () => {
  const socket = (env, identityAgent) => agentSocket(identityAgent, String, windows(env));
  const [usual, other] = [String.raw`\\.\pipe\openssh-ssh-agent`, String.raw`\\.\pipe\pageant`];
  expect([socket({}), socket({ SSH_AUTH_SOCK: "/tmp/ssh-x/agent.1" })]).toEqual([usual, usual]);
  expect([socket({ SSH_AUTH_SOCK: other }), socket({}, other), socket({}, "none")]).toEqual([other, other, undefined]);
  expect(agentSocket(undefined, String, { platform: "linux", env: {} })).toBeUndefined();
});

test("the end of Terraform is noticed although the parent's ID never changes", () => {
  const withParent = (ppid) => watchParent({ platform: "win32", ppid, kill: process.kill.bind(process) });
  expect(withParent(process.pid)()).toBe(false);
  expect(withParent(spawnSync("true").pid)()).toBe(true);
});
