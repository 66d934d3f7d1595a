// Work that was cut short is finished by the next apply, and work that was given up does nothing more.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning } from "../../ssh/command-cases";
import { folder, listing } from "../../support/sshd-host";
import { machine } from "../../support/sshd-in-process";
import { playBootId } from "../../support/sshd-reboot";

const appears = (path: string) => expect.poll(() => existsSync(path), { timeout: 60_000, interval: 20 }).toBe(true);
const ends = (pidFile: string) =>
  expect.poll(() => isRunning(Number(readFileSync(pidFile, "utf8"))), { timeout: 60_000, interval: 20 }).toBe(false);
/** While the file `hold` exists, this waits, with its process ID in `held`. */
const HOLD =
  "if [ -f hold ]; then sh -c 'echo $$ > pid; mv pid held; while [ -f hold ]; do sleep 0.02; done; exit 1'; fi";

test("after a kill during on_change, the next apply runs it and changes the revision, for an edit and a repair", async () => {
  const { sshd, tf, configure, deploy, kill, at } = await machine();
  const conf = (content: string) => ({
    conf: { content, destination: "etc/conf", on_change: [HOLD, "cp etc/conf loaded"] },
  });
  const revision = () => tf.attributes("frostmoln_file.conf")?.revision;
  const changes = [() => configure(conf("1")), () => configure(conf("2")), () => writeFileSync(at("etc/conf"), "")];
  for (const change of changes) {
    const [before, state] = [revision(), tf.instances()];
    change();
    for (const name of ["hold", "loaded"]) writeFileSync(at(name), "");
    const applying = tf.run("apply");
    await appears(at("held"));
    kill();
    await applying;
    tf.setState(state);
    for (const name of ["hold", "held"]) rmSync(at(name));
    await tf.apply();
    expect([listing(sshd.home).loaded, revision() === before]).toEqual([listing(sshd.home)["etc/conf"], false]);
  }
  await tf.expectEmptyPlan();
  // The create was lost with the kill, and the file is still known to be ours.
  await deploy({});
  expect(readdirSync(sshd.home)).toEqual(["loaded"]);
});

test("Ctrl-C or a timeout ends a validate, and its file is never put in place; a timeout ends on_change too", async () => {
  const { sshd, tf, configure, deploy, at } = await machine();
  const conf = (content: string, more = {}) => ({ conf: { content, destination: "conf", ...more } });
  const validate = `${HOLD.replace("exit 1", "exit 0")}; test -f %s`;
  await deploy(conf("v1"));
  writeFileSync(at("hold"), "");
  const applying = configure(conf("v2", { validate })).run("apply");
  await appears(at("held"));
  tf.interrupt();
  await applying;
  await ends(at("held"));
  expect(listing(sshd.home).conf).toBe("644 v1");

  const timeouts = { update: "2s" };
  for (const [more, content] of [
    [{ validate }, "v1"],
    [{ on_change: [HOLD] }, "v3"],
  ]) {
    expect(await configure(conf("v3", { ...more, timeouts })).fails("apply")).toContain("timeouts.update (2s) ran out");
    await ends(at("held"));
    expect(listing(sshd.home)).toEqual({ conf: `644 ${content}`, hold: "644 ", held: expect.any(String) });
  }
});

test("commands wait for those that a broken link left running, and say so", async () => {
  const { sshd, link, tf, configure, at } = await machine();
  const inline = [
    "echo begin >> log",
    "if [ ! -f held ]; then : > held; until [ -f go ]; do sleep 0.02; done; fi",
    "echo end >> log",
  ];
  const first = configure({ "frostmoln_remote_exec.it": { inline } }).fails("apply");
  await appears(at("held"));
  link.cut();
  expect(await first).toContain("broke");
  const second = tf.apply();
  const pipes = () => readdirSync(sshd.tmp, { recursive: true }).filter((name) => name.includes("/run-"));
  await expect.poll(() => pipes().length, { timeout: 60_000 }).toBe(2);
  await new Promise((resolve) => setTimeout(resolve, 300));
  writeFileSync(at("go"), "");
  expect((await second).text).toContain("inline waited for an earlier run on");
  expect([listing(sshd.home).log, listing(sshd.tmp)]).toEqual(["644 begin\nend\nbegin\nend\n", {}]);
});

test("commands after a reboot are an error that names them, unless they only wait for it", async () => {
  const { sshd, configure, deploy, at } = await machine();
  const bootId = playBootId(sshd);
  writeFileSync(join(sshd.directory, "bin/reboot"), `#!/bin/sh\necho $$ > ${bootId}`, { mode: 0o755 });
  const exec = (...inline: string[]) => ({ "frostmoln_remote_exec.it": { inline, expect_reboot: true } });
  const shutDown = "kill $$";
  const left = async (...inline: string[]) =>
    /to their end: (.*)\./.exec(await configure(exec(...inline)).fails("apply"))?.[1];
  expect(await left(":", "if true; then", `reboot; ${shutDown}`, "fi", ": > a", "# b", ": > c")).toBe(
    "inline[4], inline[6]",
  );
  expect(await left("reboot", `${shutDown}; : > a`)).toBe("inline[1]");
  await deploy(exec("reboot", `${shutDown}; sleep 60`));
  expect(readdirSync(at())).toEqual([".rc"]);
});

test("a parent that another resource makes in the middle of our look at it does no harm", async () => {
  const { sshd, deploy, at } = await machine();
  // Each listing makes the next level, as a sibling would after the test for its existence.
  const bin = folder(sshd.directory);
  const grow = `for d in a a/b a/b/c a/b/c/d; do [ -d $d ] || { mkdir $d; break; }; done`;
  for (const name of ["ls", "find"]) {
    writeFileSync(
      join(bin, name),
      `#!/bin/sh\ncase "$*" in */a/b/c/d*) (cd; ${grow}) ;; esac; PATH=\${PATH#*:} exec ${name} "$@"`,
      { mode: 0o755 },
    );
  }
  writeFileSync(at(".rc"), `PATH=${bin}:$PATH`);
  const names = ["one", "two", "three"];
  await deploy(Object.fromEntries(names.map((name) => [name, { content: name, destination: `a/b/c/d/${name}` }])));
  expect(readdirSync(at("a/b/c/d"))).toHaveLength(3);
});

test("other line ends in a heredoc plan nothing, and a failing on_change shows nothing of a secret", async () => {
  const { tf, configure, deploy } = await machine();
  const exec = (end: string) => ({ "frostmoln_remote_exec.it": { inline: [`echo a${end}echo b${end}`] } });
  await deploy(exec("\n"));
  await configure(exec("\r\n")).expectEmptyPlan();

  const on_change = ["cut -c 10- secret; exit 1"];
  configure({ secret: { content_wo: "password=hunter2", content_wo_version: 1, destination: "secret", on_change } });
  const failure = await tf.fails("apply");
  expect(failure).toContain("on_change[0] ended with status 1. Its output is not shown");
  expect(failure).not.toContain("hunter2");
});
