// What needs root to set up: a disk that fills, another group, ACLs, and a home that is read-only.
import { execFileSync } from "node:child_process";
import { chmodSync, linkSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder, listing } from "../../support/sshd-host";
import { machine } from "../../support/sshd-in-process";
import { PLAIN_LOGIN } from "../../support/sshd-others";

process.umask(0o022);
const run = (program: string, ...args: string[]) => String(execFileSync(program, args, { stdio: "pipe" })).trim();

describe.each([
  ["a shell", false],
  ["SFTP", true],
])("with %s", (_, sftpOnly) => {
  test.each([
    ["room", ""],
    ["inodes", ",nr_inodes=5"],
  ])("on a disk without %s, the old content survives a rename and a write in place", async (_, limit) => {
    const { tf, configure, at } = await machine({ sftpOnly });
    const disk = at("disk");
    mkdirSync(disk);
    run("mount", "-t", "tmpfs", "-o", `size=24k${limit}`, "tmpfs", disk);
    onTestFinished(() => void run("umount", "--lazy", disk));
    for (const name of ["renamed", "target"]) writeFileSync(join(disk, name), "old");
    symlinkSync("target", join(disk, "followed"));
    linkSync(join(disk, "target"), join(disk, "other"));
    const before = listing(disk);
    const large = (name: string) => ({ content: "x".repeat(60_000), destination: `disk/${name}`, follow_links: true });
    const { errors } = await configure({ renamed: large("renamed"), followed: large("followed") }).run("apply");
    expect([errors.length, listing(disk)]).toEqual([2, before]);
    await tf.destroy();
    expect(listing(disk)).toEqual(before);
  });

  test("a tree in a setgid directory gets its group, and what is new under a default ACL stays within it", async () => {
    const { sshd, tf, deploy, at } = await machine({ sftpOnly, user: PLAIN_LOGIN });
    for (const name of ["shared", "closed"]) mkdirSync(at(name));
    run("chown", `${PLAIN_LOGIN}:daemon`, at("shared"), at("closed"));
    chmodSync(at("shared"), 0o2775);
    run("setfacl", "-d", "-m", "u::rwx,g::rx,o::-", at("closed"));
    const source = folder(sshd.directory, { "tree/sub/f": "" });
    const resources = (content: string) => ({
      shared: { source: `${source}/tree`, destination: "shared" },
      closed: { source: `${source}/tree`, destination: "closed" },
      plain: { content, destination: "closed/new/plain" },
      set: { content, destination: "closed/set", mode: "0644" },
    });
    await deploy(resources("1"));
    writeFileSync(join(source, "tree/sub/later"), "");
    await deploy(resources("2"));
    const made = ["tree", "tree/sub", "tree/sub/f", "tree/sub/later"].map((name) =>
      run("stat", "-c", "%G %a", at("shared", name)),
    );
    expect(made).toEqual(["daemon 2755", "daemon 2755", "daemon 644", "daemon 644"]);
    expect(listing(at("closed"))).toEqual({
      ...{ "tree/": "750", "tree/sub/": "750", "tree/sub/f": "640 ", "tree/sub/later": "640 " },
      ...{ "new/": "750", "new/plain": "640 2", set: "644 2" },
    });
    await tf.expectEmptyPlan();
  });

  test("a file that the login cannot read is not replaced without a copy", async () => {
    const { configure, at } = await machine({ sftpOnly, user: PLAIN_LOGIN });
    writeFileSync(at("conf"), "root's", { mode: 0o600 });
    const conf = { content: "new", destination: "conf" };
    expect(await configure({ conf }).fails("apply")).toMatch(/no copy of them could be kept.*backup = false/s);
    expect(readFileSync(at("conf"), "utf8")).toBe("root's");
  });
});

test("with SFTP and a read-only home, as in a chroot, the store is in the highest writable directory", async () => {
  const { sshd, tf, deploy, at } = await machine({ sftpOnly: true, user: PLAIN_LOGIN });
  mkdirSync(at("upload"));
  writeFileSync(at("upload/conf"), "theirs");
  run("chown", "-R", `${PLAIN_LOGIN}:`, at("upload"));
  run("chown", "root:", sshd.home);
  const key = (name: string) => ({ content: name, destination: `upload/keys/${name}` });
  const { text } = await deploy({ conf: { content: "x", destination: "upload/conf" }, a: key("ann"), b: key("bob") });
  expect(text).toContain(`-> ${at("upload/.frostmoln/backups")}`);
  await deploy({ a: key("bob") }, { parallelism: 1 });
  await tf.destroy();
  expect([listing(at("upload")), readdirSync(at("upload/.frostmoln"))]).toEqual([{ conf: "644 x" }, ["backups"]]);
});

test("with no place for a store, secrets are still updated and removed", async () => {
  const { sshd, tf, deploy, at } = await machine({ sftpOnly: true, user: PLAIN_LOGIN });
  mkdirSync(at("drop"));
  chmodSync(at("drop"), 0o1777);
  run("chown", "root:", sshd.home);
  for (const n of [1, 2])
    await deploy({ it: { content_wo: `hunter${n}`, content_wo_version: n, destination: "drop/key" } });
  expect([listing(at("drop")), readdirSync(sshd.home)]).toEqual([{ key: "600 hunter2" }, ["drop"]]);
  await tf.destroy();
  expect(readdirSync(at("drop"))).toEqual([]);
});
