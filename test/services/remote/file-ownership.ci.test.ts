// Bytes that we did not write are kept, and what we made is removed.
import { existsSync, linkSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder, listing } from "../../support/sshd-host";
import { machine } from "../../support/sshd-in-process";

process.umask(0o022);
const text = (content: string, destination: string, more = {}) => ({ content, destination, ...more });

describe.each([
  ["a shell", { sftpOnly: false }],
  ["SFTP", { sftpOnly: true }],
])("with %s", (_, options) => {
  test("others' bytes are copied before a write or a removal, the last five stay, and ours are never copied", async () => {
    const { tf, deploy, at } = await machine(options);
    const odd = "etc/it's a\nconf";
    const copies = (name: string) => listing(at(".frostmoln/backups", at(name)));
    mkdirSync(at("etc"));
    for (const name of [odd, "etc/unkept"]) writeFileSync(at(name), "theirs");
    const secret = (n: number) => ({ content_wo: `hunter${n}`, content_wo_version: n, destination: "made/secret" });
    const others = { unkept: text("x", "etc/unkept", { backup: false }), made: text("x", "made/conf") };
    const { warnings } = await deploy({ conf: text("0", odd), secret: secret(1), ...others });
    const copy = at(".frostmoln/backups", at(odd), "copy-1");
    expect(warnings).toEqual([expect.stringContaining(`-> ${copy.replace("\n", "\n  ")}`)]);
    expect([copies(odd), statSync(at(".frostmoln")).mode & 0o777]).toEqual([{ "copy-1": "600 theirs" }, 0o700]);
    expect((await deploy({ conf: text("1", odd), secret: secret(2), ...others })).warnings).toEqual([]);

    for (let n = 2; n <= 6; n++) {
      writeFileSync(at(odd), `hotfix ${n}`);
      await tf.apply();
    }
    expect(Object.values(copies(odd))).toEqual([2, 3, 4, 5, 6].map((n) => `600 hotfix ${n}`));

    writeFileSync(at("made/conf"), "replaced");
    expect((await tf.destroy()).text).toContain(`${at("made/conf")} -> `);
    expect(readdirSync(at(".frostmoln"))).toEqual(["backups"]);
    const kept = Object.values(listing(at(".frostmoln"))).filter((each) => !/^700$|hotfix/.test(each));
    expect([kept, existsSync(at("made"))]).toEqual([["600 replaced"], false]);
  });

  test("the duty to remove passes with a path: a count that shifts, a swap, create_before_destroy, shared parents", async () => {
    const { sshd, tf, deploy, at } = await machine(options);
    const lifecycle = { create_before_destroy: true };
    const keys = (...names: string[]) =>
      Object.fromEntries(names.map((name, n) => [`key${n}`, text(name, `etc/keys/${name}`)]));
    const rest = (a: string, b: string) => ({ a: text("a", a), b: text("b", b), c: text("c", "etc/c", { lifecycle }) });
    await deploy({ ...keys("ann", "bob", "cy", "di"), ...rest("x/1", "y/2") });
    // One at a time, each resource finds its new path still held by the next.
    const shifted = { ...keys("bob", "cy", "di"), ...rest("y/2", "x/1") };
    expect((await deploy(shifted, { parallelism: 1, replace: ["frostmoln_file.c"] })).warnings).toEqual([]);
    await deploy({ ...keys("cy", "di"), ...rest("y/2", "x/1"), late: text("late", "x/late") });
    expect(listing(at("etc"))).toEqual({ c: "644 c", "keys/": "755", "keys/cy": "644 cy", "keys/di": "644 di" });
    await tf.expectEmptyPlan();
    await deploy({ late: text("late", "x/late") });
    expect(listing(sshd.home)).toEqual({ "x/": "755", "x/late": "644 late" });
    await tf.destroy();
    expect(readdirSync(sshd.home)).toEqual([]);
  });
});

test("two resources with one destination are an error that names the path, and no replacement is taken for that", async () => {
  const { sshd, tf, configure, deploy, at } = await machine();
  const tree = { source: `${folder(sshd.directory, { "sub/conf": "tree" })}/`, destination: "etc" };
  const first = text("first", "etc/sub/conf");
  for (const second of [text("second", "~/etc/./sub/conf"), tree]) {
    expect(await configure({ first, second }).fails("plan")).toMatch(
      /Two resources write ~\w+\/etc\/sub\/conf on 127.0.0.1/,
    );
  }
  // Only the host knows that these are one path.
  const absolute = text("second", at("etc/sub/conf"));
  expect(await configure({ first, absolute }).fails("apply", { parallelism: 1 })).toContain(
    `Two resources write ${at("etc/sub/conf")}`,
  );
  expect(await tf.fails("plan")).toContain(`Two resources write ${at("etc/sub/conf")}`);
  await deploy({ first, beside: { ...tree, destination: "etc/sub" } }, { replace: ["frostmoln_file.first"] });
  expect(listing(at("etc/sub"))).toMatchObject({ conf: "644 first", "sub/conf": "644 tree" });
});

test("a kept file stays at its old destination, and a new spelling of a path removes nothing", async () => {
  const { sshd, tf, deploy, at } = await machine();
  mkdirSync(at("run"));
  symlinkSync("run", at("link"));
  const kept = { keep_on_destroy: true };
  await deploy({ kept: text("x", "old", kept), respelled: text("x", "run/app/pid") });
  await deploy({ kept: text("x", "new", kept), respelled: text("x", "link/app/pid") });
  expect(listing(sshd.home)).toMatchObject({ old: "644 x", new: "644 x", "run/app/pid": "644 x" });
  await tf.destroy();
  expect(listing(sshd.home)).toEqual({ old: "644 x", new: "644 x", "run/": "755", link: "-> run" });
});

test("the plan says how many files of a tree it adds, changes and removes, and names the first", async () => {
  const { sshd, tf, deploy } = await machine();
  const source = folder(sshd.directory, Object.fromEntries([..."abcdef"].map((name) => [`d/${name}`, "1"])));
  await deploy({ site: { source, destination: "." } });
  for (const name of "bcdef") rmSync(join(source, "d", name));
  for (const name of ["d/a", "new"]) writeFileSync(join(source, name), "2");
  expect((await tf.plan()).text).toContain("1 to add: new\n1 to change: d/a\n5 to remove: d/b, d/c, d/d and 2 more");
});

test("`..` after a link is refused, and after a directory it is not", async () => {
  const { sshd, configure, deploy, at } = await machine();
  mkdirSync(at("releases/1"), { recursive: true });
  symlinkSync("releases/1", at("current"));
  const refusal = await configure({ it: text("x", "current/../shared") }).fails("apply");
  expect(refusal).toContain(`".." after ${at("current")}, which is a symbolic link to ${at("releases/1")}`);
  await deploy({ it: text("x", "releases/1/../shared") });
  expect(Object.keys(listing(sshd.home)).filter((name) => name.endsWith("shared"))).toEqual(["releases/shared"]);
});

test("a write in place that fails half way leaves the old content and mode", async () => {
  const { sshd, configure, at } = await machine();
  writeFileSync(at("conf"), "old", { mode: 0o640 });
  linkSync(at("conf"), at("other"));
  // Its dd stops after 8 KiB, as on a disk that has no more room.
  const dd = join(folder(sshd.directory), "dd");
  writeFileSync(dd, '#!/bin/sh\nulimit -f 16; trap "" XFSZ; exec /bin/dd "$@"', { mode: 0o755 });
  writeFileSync(at(".rc"), `PATH=${dirname(dd)}:$PATH`);
  const large = text("x".repeat(50_000), "conf", { follow_links: true, mode: "0644" });
  expect(await configure({ large }).fails("apply")).toMatch(/Cannot write .*conf: .*File too large/);
  expect([listing(sshd.home).other, listing(sshd.tmp)]).toEqual(["640 old", {}]);
});

test("a tainted file is removed by its record on the host, also without a refresh and from another destination", async () => {
  const { sshd, tf, deploy } = await machine();
  await deploy({ it: text("x", "old/conf") });
  tf.taint("frostmoln_file.it");
  expect((await deploy({ it: text("x", "new") }, { refresh: false })).warnings).toEqual([]);
  expect(listing(sshd.home)).toEqual({ new: "644 x" });
});

test("after a destroy that never reached state, what someone has put at a secret's path is copied", async () => {
  const { tf, deploy, at } = await machine();
  await deploy({ it: { content_wo: "hunter2", content_wo_version: 1, destination: "token" } });
  const state = tf.instances();
  await tf.destroy();
  tf.setState(state);
  writeFileSync(at("token"), "theirs");
  await tf.destroy();
  expect(listing(at(".frostmoln/backups", at("token")))).toEqual({ "copy-1": "600 theirs" });
});

test("a file that passes from a tree is removed with its new resource, even while the tree's own update fails", async () => {
  const { sshd, configure, deploy, at } = await machine();
  const source = `${folder(sshd.directory, { page: "tree" })}/`;
  await deploy({ tree: { source, destination: "site" } });
  const stuck = { source, destination: "elsewhere", validate: "false %s" };
  await configure({ tree: stuck, page: text("own", "site/page") }).fails("apply");
  expect(listing(at("site"))).toEqual({ page: "644 own" });
  await configure({ tree: stuck }).fails("apply");
  expect(listing(at("site"))).toEqual({});
});
