import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startSshd } from "../../support/sshd";
import { listing } from "../../support/sshd-host";
import { login, scene } from "../../support/sshd-terraform";

process.umask(0o022);

test("validate keeps the old file, and on_change and revision follow each write until they have succeeded", async () => {
  const { sshd, tf, file, exec } = await scene();
  const odd = "it's $(touch x)/conf";
  const counted = (name: string) => ({
    destination: name,
    on_change: [`test ! -f ${name}.broken`, `echo >> ${name}.runs`],
  });
  const runs = () =>
    Object.fromEntries(
      Object.entries(listing(sshd.home))
        .filter(([name]) => name.endsWith(".runs"))
        .map(([name, text]) => [name.slice(0, -5), text.split("\n").length - 1]),
    );
  const configure = (n: number, checked: string, idle = {}) =>
    tf.configure(
      file("checked", { content: checked, destination: odd, validate: `cat "%s"; sh -c 'grep -q good %s'` }) +
        file("repaired", { content: "x", ...counted("repaired") }) +
        file("secret", { content_wo: "hunter2", content_wo_version: n, ...counted("secret") }) +
        file("retried", { content: `${n}`, ...counted("retried") }) +
        (n > 1 ? file("fresh", { content: "x", ...counted("fresh") }) : "") +
        file("idle", { content: "x", ...counted("idle"), ...idle }) +
        exec("restart", {
          inline: ["echo >> restart.runs"],
          raw: "triggers = { r = frostmoln_file.repaired.revision }",
        }) +
        exec("calm", { inline: ["echo >> calm.runs"], raw: "triggers = { r = frostmoln_file.idle.revision }" }),
    );
  const revisions = () =>
    ["repaired", "secret", "retried", "idle"].map((name) => tf.attributes(`frostmoln_file.${name}`).revision);
  configure(1, "good");
  await tf.apply();
  const first = revisions();

  writeFileSync(join(sshd.home, "repaired"), "by hand");
  const broken = ["retried", "fresh"].map((name) => join(sshd.home, `${name}.broken`));
  for (const path of broken) writeFileSync(path, "");
  const idle = { keep_on_destroy: true, validate: "false %s", ssh: { timeout: "1m" } };
  configure(2, "a bad line", idle);
  const text = await tf.fails("apply");
  expect(text).toContain("Plan: 1 to add, 6 to change");
  expect(text).toMatch(/conf is not valid .* validate ended with status 1.* The end of its output: \(content\)/);
  expect(text).toContain("on_change[0] ended with status 1");
  expect(listing(sshd.home)).toMatchObject({ [odd]: "644 good", retried: "644 2" });
  expect(runs()).toEqual({ repaired: 2, secret: 2, retried: 1, idle: 1, restart: 2, calm: 1 });

  for (const path of broken) rmSync(path);
  configure(2, "good", idle);
  expect((await tf.apply()).text).toContain("Plan: 1 to add, 1 to change, 1 to destroy");
  expect(runs()).toEqual({ repaired: 2, secret: 2, retried: 2, fresh: 1, idle: 1, restart: 2, calm: 1 });
  expect(revisions().map((revision, index) => revision === first[index])).toEqual([false, false, false, true]);
  expect(listing(sshd.home)).not.toHaveProperty("x");
  await tf.expectEmptyPlan();
});

test("a takeover and a checkout under another umask plan nothing more, and destroy says what it left", async () => {
  const { sshd, tf, file } = await scene();
  const other = await startSshd();
  onTestFinished(other.stop);
  const at = (name: string) => join(sshd.home, name);
  for (const name of ["private", "secret", "target"]) writeFileSync(at(name), "old", { mode: 0o600 });
  for (const name of ["replaced", "followed"]) symlinkSync("target", at(name));
  for (const name of ["app", "theirs"]) mkdirSync(at(name));
  for (const name of ["tree/page", "tree/run", "one"]) tf.write(name, "new");
  const checkOut = (umask: number) => {
    for (const name of ["tree", "tree/run"]) chmodSync(join(tf.dir, name), 0o777 & ~umask);
    chmodSync(join(tf.dir, "tree/page"), 0o666 & ~umask);
  };
  const configure = (ssh: object) =>
    tf.configure(
      file("private", { source: "one", destination: "private" }) +
        file("secret", { content_wo: "hunter2", content_wo_version: 1, destination: "secret" }) +
        file("replaced", { content: "own", destination: "replaced" }) +
        file("followed", { content: "through", destination: "followed", follow_links: true }) +
        file("tree", { source: "tree", destination: ".", normalize_modes: true }) +
        file("conf", { content: "ours", destination: "app/conf" }) +
        file("kept", { content: "", destination: "kept", keep_on_destroy: true, ssh: login(other) }) +
        file("moved", {
          content: "x",
          destination: at("moved"),
          ssh,
          raw: "lifecycle { create_before_destroy = true }",
        }),
    );
  checkOut(0o002);
  configure({});
  expect((await tf.apply()).text).toMatch(/Files were replaced .*\/replaced was a symbolic link/);
  expect(listing(sshd.home)).toMatchObject({
    ...{ private: "600 new", replaced: "600 own", followed: "-> target", target: "600 through" },
    ...{ "tree/": "755", "tree/page": "644 new", "tree/run": "755 new" },
  });

  // The other server has another host key, but it is the same machine.
  checkOut(0o077);
  configure(login(other));
  expect((await tf.apply()).text).toContain("Plan: 1 to add, 0 to change, 1 to destroy");
  expect(listing(sshd.home).moved).toBe("644 x");

  renameSync(at("app"), at("app.old"));
  symlinkSync("theirs", at("app"));
  writeFileSync(at("theirs/conf"), "ours");
  const logins = () => other.log().match(/Accepted publickey/g).length;
  const before = logins();
  const targets = ["secret", "conf", "kept"].map((name) => `-target=frostmoln_file.${name}`);
  const { text } = await tf.destroy("-refresh=false", ...targets);
  expect(text).toMatch(/A secret was left on .*\/home\/secret was there before/);
  expect(text).toMatch(/no longer lead to what this resource created.*\/app\/conf/);
  expect([listing(at("theirs")), listing(other.home), logins()]).toEqual([
    { conf: "644 ours" },
    { kept: "644 " },
    before,
  ]);
});

test("a missing source warns, a pinned one fails, and a saved plan sends nothing that was edited", async () => {
  const { sshd, tf, file, exec } = await scene();
  const both = (name: string, pin_source: boolean) =>
    file(name, { source: `${name}/`, destination: name, pin_source }) +
    exec(name, { script: `${name}/run`, pin_source });
  tf.configure(both("loose", false) + both("pinned", true));
  const missing = await tf.fails("plan");
  for (const summary of ["Cannot read the source", "Cannot read a script"]) {
    expect(missing).toMatch(new RegExp(`Warning: ${summary} with \\S+loose,`));
    expect(missing).toMatch(new RegExp(`Error: ${summary} with \\S+pinned,`));
  }

  tf.write("pinned/run", "echo planned > ran");
  tf.write("same/run", "true");
  tf.configure(both("pinned", true) + both("same", true));
  expect((await tf.ok("plan", "-out=saved")).text.match(/sha256 = "[0-9a-f]{64}"/g)).toHaveLength(4);
  tf.write("pinned/run", "echo edited > ran");
  const { code, text } = await tf.run("apply", "saved");
  expect([code, text.match(/invalid new value for \.\w+/g).length]).toEqual([1, 2]);
  expect(Object.keys(listing(sshd.home))).toEqual(["same/", "same/run"]);
  expect(Object.keys((await tf.plan()).actions).sort()).toEqual([
    "frostmoln_file.pinned",
    "frostmoln_remote_exec.pinned",
  ]);
  rmSync(join(tf.dir, "same"), { recursive: true });
  await tf.destroy("-refresh=false");
  expect(listing(sshd.home)).toEqual({});
});
