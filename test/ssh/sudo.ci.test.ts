import { randomBytes } from "node:crypto";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { findDrift } from "../../src/ssh/files/drift";
import { remove } from "../../src/ssh/files/remove";
import { startSshd } from "../support/sshd";
import { copy, folder, listing, output, reach, targetOf } from "../support/sshd-host";
import { throwawayLogin } from "../support/sshd-others";
import { commandCases } from "./command-cases";
import { shellCases } from "./shell-cases";

const PASSWORD = `pä$$ 'word" $(touch x)`;

/** A server for a new login, with these sudoers defaults and this rule. */
async function startWithSudo(defaults: string, rule = "ALL") {
  const login = throwawayLogin("/", PASSWORD);
  const sshd = await startSshd({ user: login.user });
  const [sudoers, log] = [`/etc/sudoers.d/${login.user}`, join(sshd.directory, "sudo.log")];
  const settings = `Defaults:${login.user} ${defaults}, logfile=${log}, loglinelen=0`;
  writeFileSync(sudoers, `${settings}\n${login.user} ALL=(ALL) ${rule}\n`, { mode: 0o440 });
  const stop = () =>
    sshd
      .stop()
      .then(() => rmSync(sudoers))
      .then(login.remove);
  return { ...sshd, stop, sudoLog: () => readFileSync(log, "utf8") };
}

describe.each([
  ["a password each time", "timestamp_timeout=0", "ALL"],
  ["a terminal", "requiretty, !use_pty", "NOPASSWD: ALL"],
  ["a terminal of its own and a password", "requiretty, use_pty", "ALL"],
])("sudo that wants %s", (_, defaults, rule) => {
  commandCases(() => startWithSudo(defaults, rule), { sudo: true, sudoPassword: PASSWORD });
  describe("open shells", () =>
    shellCases(() => startWithSudo(defaults, rule), { sudo: true, sudoPassword: PASSWORD }));

  test("copies any bytes, runs many commands at once, and shows the password to nobody", async () => {
    const sshd = await startWithSudo(defaults, rule);
    onTestFinished(sshd.stop);
    const host = await reach(targetOf(sshd, { sudoPassword: PASSWORD }));
    const bytes = randomBytes(3 << 20);
    const there = folder(sshd.directory);
    const entries = await copy(host, `${folder(sshd.directory, { bytes, "d/f": "\r\n" })}/`, there, { sudo: true });
    expect([readFileSync(join(there, "bytes")).equals(bytes), statSync(join(there, "d/f")).uid]).toEqual([true, 0]);
    expect(await findDrift(host, entries, { sudo: true })).toEqual([]);
    await remove(host, entries, { sudo: true });

    const commands = ["id -u", "cat", "env", "ps -A -ww -o args"];
    for (const text of await Promise.all(Array.from({ length: 7 }, () => output(host, commands, { sudo: true })))) {
      expect(text).toMatch(/^0\n\w+=/);
      expect(text + sshd.sudoLog()).not.toContain(PASSWORD.slice(3, 10));
    }
    expect([listing(there), listing(sshd.tmp)]).toEqual([{}, {}]);
  });
});

test.each(["!requiretty", "requiretty"])(
  "a missing or wrong password is named, and tried once (%s)",
  async (defaults) => {
    const sshd = await startWithSudo(defaults);
    onTestFinished(sshd.stop);
    const attempt = async (sudoPassword?: string) =>
      output(await reach(targetOf(sshd, { sudoPassword })), ["true"], { sudo: true }).catch(({ message }) => message);
    expect(await attempt()).toMatch(/asks for a password. Set sudo_password/);
    for (const message of await Promise.all(["wrong", "wrong", "wrong"].map(attempt))) {
      expect(message).toMatch(/did not accept the password/);
    }
    await expect
      .poll(() => sshd.sudoLog().match(/\d incorrect password attempt/g), { timeout: 20_000 })
      .toEqual(["1 incorrect password attempt"]);
    expect(await attempt(PASSWORD)).toBe("");
    expect(listing(sshd.tmp)).toEqual({});
  },
);

test("a rule that does not allow sh is named", async () => {
  const sshd = await startWithSudo("!requiretty", "/usr/bin/id");
  onTestFinished(sshd.stop);
  const running = output(await reach(targetOf(sshd, { sudoPassword: PASSWORD })), ["true"], { sudo: true });
  await expect(running).rejects.toThrow(/not allowed to execute.*must let the login run sh as root/s);
});
