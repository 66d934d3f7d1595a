import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  chmodSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { scanSource } from "../../src/ssh/files/source";
import { sync } from "../../src/ssh/files/sync";
import type { Host } from "../../src/ssh/host";
import { type Sshd, startSshd } from "../support/sshd";
import { copy, folder, listing, never, reach, targetOf } from "../support/sshd-host";
import { type Link, startLink } from "../support/sshd-link";
import { fileCases } from "./file-cases";
import { takeoverCases } from "./takeover-cases";

describe("OpenSSH", () => fileCases(startSshd));
describe("old files", () => takeoverCases(startSshd));

describe("sync", () => {
  let sshd: Sshd;
  let link: Link;
  let host: Host;
  let there: string;
  const local = (files: Record<string, string | Buffer>) => folder(sshd.directory, files);
  beforeAll(async () => {
    sshd = await startSshd();
    link = await startLink(sshd.port);
  });
  afterAll(() => link.stop().then(sshd.stop));
  beforeEach(async () => {
    host = await reach(targetOf(sshd, { port: link.port }));
    there = folder(sshd.home);
  });

  test.each([
    ["d/f", "o", "o"],
    ["d/f", "e/", "e/f"],
    ["d/f", "e/.", "e/f"],
    ["d/f", "m/n/o", "m/n/o"],
    ["d/f", "-d/$HOME/~", "-d/$HOME/~"],
    ["d", "e", "e/d/f"],
    ["d", "e/", "e/d/f"],
    ["d/", "e", "e/f"],
    ["d/.", "e/", "e/f"],
    ["link", "e/", "e/link/f"],
  ])("%s to %s makes %s, under an absolute, a relative and a ~/ destination", async (from, to, made) => {
    const tree = local({ "d/f": "x" });
    symlinkSync("d", join(tree, "link"));
    for (const base of [there, basename(there), `~/${basename(there)}`]) {
      await copy(host, `${tree}/${from}`, `${base}/${to}`);
      expect(Object.entries(listing(there)).filter(([name]) => !name.endsWith("/"))).toEqual([[made, "644 x"]]);
      rmSync(there, { recursive: true });
    }
  });

  test("a directory that receives contents keeps its mode, unless it is new", async () => {
    const tree = local({ f: "" });
    chmodSync(there, 0o755);
    await copy(host, `${tree}/`, there);
    await copy(host, `${tree}/`, `${there}/new`);
    expect([there, `${there}/new`].map((path) => statSync(path).mode & 0o777)).toEqual([0o755, 0o700]);
  });

  test.each([
    ["d/f", "dir", /dir is a directory. .* add the file's name or a "\/"/],
    ["d/f", "link", /link is a directory/],
    ["d/f", "pipe", /pipe is a device, a socket or a pipe/],
    ["d/f", "file/below", /file is a file, where a directory belongs/],
    ["d/", "file", /file is a file, where a directory belongs/],
    ["link", "", /link is a symbolic link, where a directory belongs/],
  ])("%s to %s is refused, and changes nothing", async (from, to, message) => {
    mkdirSync(join(there, "dir"));
    writeFileSync(join(there, "file"), "mine");
    symlinkSync("dir", join(there, "link"));
    execFileSync("mkfifo", [join(there, "pipe")]);
    await expect(copy(host, `${local({ "d/f": "", "link/f": "" })}/${from}`, `${there}/${to}`)).rejects.toThrow(
      message,
    );
    rmSync(join(there, "pipe"));
    expect(listing(there)).toEqual({ "dir/": "755", file: "644 mine", link: "-> dir" });
  });

  test("a file becomes a directory, and a directory a file", async () => {
    const previous = await copy(host, `${local({ a: "", "b/c/d": "" })}/`, there);
    const next = local({ "a/c": "1", b: "2" });
    await copy(host, `${next}/`, there, { previous });
    expect(listing(there)).toEqual(listing(next));
  });

  test("only what changed is sent", async () => {
    const tree = local({ big: randomBytes(1 << 20), small: "1" });
    const previous = await copy(host, `${tree}/`, there);
    writeFileSync(join(tree, "small"), "2");
    chmodSync(join(tree, "big"), 0o600);
    const before = link.sent;
    await copy(host, `${tree}/`, there, { previous });
    expect(link.sent - before).toBeLessThan(20_000);
    expect(listing(there)).toEqual(listing(tree));
  });

  test.each([["big"], [""]])("a broken link leaves the old file whole, and nothing else (source %j)", async (name) => {
    const tree = local({ a: "new", big: randomBytes(12 << 20), "sub/f": "" });
    writeFileSync(join(there, "big"), "old");
    link.cutAt = link.sent + (6 << 20);
    await expect(copy(host, `${tree}/${name}`, `${there}/`)).rejects.toThrow(/connection .* broke/);
    await vi.waitFor(() => expect(listing(there)).toEqual({ big: "644 old" }), 5_000);
  });

  test.each([["f"], [""]])("a file that grows while it is read is not installed (source %j)", async (name) => {
    const tree = local({ e: "", f: "half" });
    const source = await scanSource(`${tree}/${name}`, never);
    appendFileSync(join(tree, "f"), " more");
    const copying = sync(host, { source, destination: `${there}/new/`, previous: [], sudo: false });
    await expect(copying).rejects.toThrow(/f changed while it was being read/);
    expect(listing(there)).toEqual({});
  });

  test.each([["key"], [""]])("a secret is out of others' reach all the way (source %j)", async (name) => {
    const tree = local({ key: randomBytes(12 << 20), other: "" });
    chmodSync(join(tree, "key"), 0o600);
    const seen = new Set<number>();
    const watcher = setInterval(() => {
      for (const name of readdirSync(there).filter((name) => name !== "other")) {
        seen.add((statSync(join(there, name), { throwIfNoEntry: false })?.mode ?? 0o700) & 0o777);
      }
    });
    await copy(host, `${tree}/${name}`, `${there}/`).finally(() => clearInterval(watcher));
    seen.delete(0o600);
    expect([...seen]).toEqual([0o700]);
  });

  test("a source that cannot be copied is named", async () => {
    const tree = local({});
    execFileSync("mkfifo", [join(tree, "pipe")]);
    await expect(copy(host, tree, there)).rejects.toThrow(/pipe is not a file, a directory or a symbolic link/);
  });

  test("validate sees each staged file of a tree, and one refusal keeps all the old ones", async () => {
    writeFileSync(join(there, "a"), "old");
    const validate = "pwd; printf '%%s\\n' seen; grep good '%s'";
    await expect(copy(host, `${local({ a: "good", "d/b": "bad" })}/`, there, { validate })).rejects.toMatchObject({
      path: join(there, "d/b"),
      stderr: `${sshd.home}\nseen\ngood\n${sshd.home}\nseen`,
    });
    expect(listing(there)).toEqual({ a: "644 old" });
  });

  test("a tree takes at most two sessions, whether it is new or written over an old one", async () => {
    const sessions = () => sshd.log().match(/Starting session/g)?.length ?? 0;
    for (const text of ["first", "second"]) {
      const before = sessions();
      await copy(host, `${local({ a: text, "d/b": text, "e/c": text })}/`, there);
      expect(sessions() - before).toBeLessThanOrEqual(2);
    }
  });

  test("an unknown owner is named before anything is sent", async () => {
    const copying = copy(host, local({ f: "" }), there, { owner: "no one's" });
    await expect(copying).rejects.toThrow("It does not know the user no one's.");
    expect(listing(there)).toEqual({});
  });
});
