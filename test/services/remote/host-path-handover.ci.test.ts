// Blocks, purges and secrets through renames, kills, other runs, other users and mounts.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, listing } from "../../support/sshd-host";
import { realTimeTerraform } from "../../support/sshd-in-process";
import { PLAIN_LOGIN, SUDO_LOGIN } from "../../support/sshd-others";
import { block, marked } from "./block-cases";
import { machineWithFiles } from "./machine-with-files";
import { purgedBy } from "./purge-cases";

test("a block passes between resources: a count that shifts, create_before_destroy, a link that changes", async () => {
  const { tf, deploy, at, put, read } = await machineWithFiles({});
  put({ hosts: "theirs\n" });
  const lifecycle = { create_before_destroy: true };
  const counted = (...names: string[]) =>
    Object.assign({}, ...names.map((name, n) => block(name, name, { lifecycle }, `b${n}`)));
  const expectBlocks = (name: string, ...names: string[]) =>
    expect(
      read(name)
        .split(/(?=# BEGIN)/)
        .sort(),
    ).toEqual([...names.map((one) => marked(one, one)), "theirs\n"]);
  await deploy(counted("ann", "bob", "cy"));
  await deploy(counted("bob", "cy"));
  expectBlocks("hosts", "bob", "cy");
  await tf.apply({ replace: ["frostmoln_file_block.b0"] });
  await tf.expectEmptyPlan();

  renameSync(at("hosts"), at("moved"));
  symlinkSync("moved", at("hosts"));
  await tf.apply();
  expectBlocks("moved", "bob", "cy");
  put({ other: "theirs\n" });
  rmSync(at("hosts"));
  symlinkSync("other", at("hosts"));
  await tf.apply();
  expectBlocks("moved");
  expectBlocks("other", "bob", "cy");
  expect((await tf.destroy()).warnings).toEqual([]);
  expect([read("other"), existsSync(at(".frostmoln"))]).toEqual(["theirs\n", false]);
});

test("a block's on_change is run again after a failure, and a wrong one can be corrected", async () => {
  const { tf, deploy, at, put, read } = await machineWithFiles({});
  put({ hosts: "" });
  await expect(deploy(block("a", "x", { on_change: ["no-such-command"] }))).rejects.toThrow("on_change[0] ended");
  await deploy(block("a", "x", { on_change: ["[ ! -f broken ]", "cat hosts > loaded"] }));
  expect(read("loaded")).toBe(marked("a", "x"));
  put({ broken: "" });
  expect(await tf.fails("destroy")).toContain("The block was removed");
  rmSync(at("broken"));
  await tf.destroy();
  expect([read("loaded"), existsSync(at(".frostmoln"))]).toEqual(["", false]);
});

test("a block that another resource wrote last gets its on_change, even if its lines are the same", async () => {
  const { tf, deploy, put, read } = await machineWithFiles({});
  put({ hosts: "" });
  const ours = block("a", "x", { on_change: ["cat hosts > loaded"] });
  await deploy(ours);
  const state = tf.instances();
  tf.setState({});
  await deploy(block("a", "x", {}, "other"));
  put({ loaded: "without the block" });

  tf.setState(state);
  await deploy(ours);
  expect(read("loaded")).toBe(marked("a", "x"));
  await tf.expectEmptyPlan();
});

test("separate runs of Terraform that write one file at once lose none of each other's blocks", async () => {
  const { ssh, put, read } = await machineWithFiles({});
  put({ hosts: "theirs\n" });
  const names = ["a", "b", "c"];
  const runs = await Promise.all(names.map(realTimeTerraform));
  await Promise.all(runs.map((tf, n) => tf.configure(block(names[n], "x", { ssh })).apply()));
  expect(
    read("hosts")
      .split(/(?=# BEGIN)/)
      .sort(),
  ).toEqual([...names.map((name) => marked(name, "x")), "theirs\n"]);
  await Promise.all(runs.map((tf) => tf.destroy()));
  expect(read("hosts")).toBe("theirs\n");
});

test("a block is written into a mount point, and a purge crosses none, not even from the same disk", async () => {
  const { sshd, tf, deploy, at, put, names, tree } = await machineWithFiles({});
  const outside = folder(sshd.directory, { hosts: "theirs\n", "disk/data": "data", file: "file" });
  put({ hosts: "", "www/stray/my disk/covered": "", "www/file": "", "www/sub/covered": "", "www/x": "" });
  const binds = { hosts: "hosts", "www/stray/my disk": "disk", "www/file": "file" };
  const mounts = Object.entries(binds).map(([onto, from]) => `mount --bind ${join(outside, from)} "${at(onto)}" && `);
  // Each session has mounts of its own, which the rest of the machine does not see.
  writeFileSync(at(".rc"), `exec unshare --mount sh -c '${mounts.join("")}exec sh -c "$SSH_ORIGINAL_COMMAND"'`);
  await deploy({ site: { source: tree({}), destination: "www", purge: true }, ...block("a", "x") });
  expect(purgedBy(await tf.apply(), at("www"))).toEqual(["sub/", "sub/covered", "x"]);
  expect(listing(outside)).toMatchObject({
    hosts: `644 theirs\n${marked("a", "x")}`,
    "disk/data": "644 data",
    file: "644 file",
  });
  expect(names("www")).toEqual(["file", "stray/", "stray/my disk/", "stray/my disk/covered"]);
  await tf.destroy();
  expect(listing(outside).hosts).toBe("644 theirs\n");
});

test("another user's file needs sudo for a block, and keeps its owner; a purge leaves what is root's", async () => {
  const { tf, deploy, at, put, read, names, tree } = await machineWithFiles({ user: SUDO_LOGIN });
  const ownerOf = (name: string) => String(execFileSync("stat", ["-c", "%U:%G %a", at(name)])).trim();
  put({ hosts: "theirs\n", "www/stray": "" });
  writeFileSync(at("www/roots"), "");
  execFileSync("chown", [`${PLAIN_LOGIN}:daemon`, at("hosts")]);
  await expect(deploy(block("a", "x"))).rejects.toThrow(/Permission denied.*set sudo = true/s);
  await deploy({
    ...block("a", "x", { sudo: true }),
    site: { source: tree({}), destination: "www", purge: true },
    "frostmoln_directory.data": { destination: "data", owner: PLAIN_LOGIN, group: "daemon", mode: "2750", sudo: true },
  });
  expect(["hosts", "data"].map(ownerOf)).toEqual([`${PLAIN_LOGIN}:daemon 644`, `${PLAIN_LOGIN}:daemon 2750`]);
  await tf.apply();
  expect(names("www")).toEqual(["roots"]);
  await tf.destroy();
  expect([read("hosts"), ownerOf("hosts"), existsSync(at("data"))]).toEqual([
    "theirs\n",
    `${PLAIN_LOGIN}:daemon 644`,
    false,
  ]);
});

test("a purge that state never learns of gets its on_change, and what cannot be seen or copied stays", async () => {
  const { tf, deploy, at, put, read, tree } = await machineWithFiles({ user: PLAIN_LOGIN });
  put({ "www/stray": "x", "www/closed/unseen": "x", "www/odd/x": "" });
  renameSync(at("www/odd/x"), Buffer.from(at("www/odd/caf\xE9"), "latin1"));
  chmodSync(at("www/closed"), 0);
  await deploy({ site: { source: tree({}), destination: "www", purge: true, on_change: ["echo >> reloads"] } });
  const before = tf.instances();
  expect(purgedBy(await tf.apply(), at("www"))).toEqual(["stray"]);
  tf.setState(before);
  await tf.apply();
  expect(read("reloads")).toBe("\n\n\n");

  put({ "www/unreadable": "x" });
  chmodSync(at("www/unreadable"), 0);
  expect(await tf.fails("apply")).toContain("no copy of them could be kept");
  expect(readdirSync(at("www")).sort()).toEqual(["closed", "odd", "unreadable"]);
});

test("a secret without a record on the host is known by its time of modification", async () => {
  const { tf, deploy, at, put, read, copyOf } = await machineWithFiles({});
  await deploy({ secret: { content_wo: "hunter2", content_wo_version: 1, destination: "token" } });
  rmSync(at(".frostmoln"), { recursive: true });
  utimesSync(at("token"), 1e9, 1e9);
  expect((await tf.apply()).actions).toEqual({});
  put({ token: "edited" });
  await tf.apply({ refreshOnly: true });
  await tf.apply();
  expect([read("token"), copyOf("token")]).toEqual(["hunter2", "edited"]);
  await tf.expectEmptyPlan();
});

test("a login with only SFTP is told that blocks and purge need a shell, before anything is written", async () => {
  const { sshd, deploy, put, tree } = await machineWithFiles({ sftpOnly: true });
  put({ hosts: "" });
  await expect(deploy(block("a", "x"))).rejects.toThrow("a block needs a shell");
  await expect(deploy({ site: { source: tree({ f: "" }), destination: "www", purge: true } })).rejects.toThrow(
    "purge needs a shell",
  );
  expect(listing(sshd.home)).toEqual({ hosts: "644 " });
});
