// What copying files must do on every kind of server.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { findDrift } from "../../src/ssh/files/drift";
import { remove } from "../../src/ssh/files/remove";
import { bytesSource } from "../../src/ssh/files/source";
import { sync } from "../../src/ssh/files/sync";
import type { Host } from "../../src/ssh/host";
import type { Sshd } from "../support/sshd";
import { copy, folder, listing, reach, targetOf } from "../support/sshd-host";

const NAMES = [
  "a b",
  "it's",
  '"q"',
  "$HOME",
  "$(touch x)",
  "`x`",
  "-rf",
  "new\nline",
  "back\\slash",
  "*",
  "å😀",
  "e\u0301",
  "cr\r",
];

export function fileCases(start: () => Promise<Sshd>): void {
  let sshd: Sshd;
  let host: Host;
  let there: string;
  const local = (files: Record<string, string | Buffer>) => folder(sshd.directory, files);
  const handOver = () => execFileSync("chown", ["-hR", sshd.user, there]);
  const drift = async (entries) =>
    (await findDrift(host, entries, { sudo: false })).map(
      ({ path, change }) => `${path.slice(there.length)} ${change}`,
    );

  beforeAll(async () => {
    process.umask(0o022);
    sshd = await start();
    writeFileSync(join(sshd.home, ".rc"), "echo Welcome; printf 'no newline' >&2");
    host = await reach(targetOf(sshd));
  });
  afterAll(() => sshd.stop());
  beforeEach(() => {
    there = folder(sshd.home);
    handOver();
  });

  test("a tree keeps its modes, links, dotfiles, empty directories and long names, and goes away whole", async () => {
    const long = `${"d".repeat(120)}/${"f".repeat(200)}`;
    const tree = local({ "a.txt": "A", ".dot": "", "bin/run": "#!", "keys/k": "K", "ro/f": "R", [long]: "L", su: "S" });
    mkdirSync(join(tree, "empty"));
    const links = { "b.txt": "a.txt", toDir: "bin", loop: ".", dangling: "/no/such", far: long, up: "../x" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(tree, name));
    const modes = {
      "bin/run": 0o755,
      "keys/k": 0o600,
      keys: 0o700,
      "ro/f": 0o444,
      ro: 0o555,
      su: 0o4755,
      empty: 0o1777,
    };
    for (const [name, mode] of Object.entries(modes)) chmodSync(join(tree, name), mode);

    let entries = await copy(host, `${tree}/`, `${there}/m/n`);
    expect(listing(`${there}/m/n`)).toEqual(listing(tree));
    expect(await drift(entries)).toEqual([]);

    chmodSync(join(tree, "ro/f"), 0o644);
    writeFileSync(join(tree, "ro/f"), "edited");
    entries = await copy(host, `${tree}/`, `${there}/m/n`, { previous: entries });
    expect(listing(`${there}/m/n`)).toEqual(listing(tree));

    await remove(host, entries, { sudo: false });
    expect(listing(there)).toEqual({});
  });

  test("awkward names stay text, as files, directories, link targets and destinations", async () => {
    const tree = local(Object.fromEntries(NAMES.map((name) => [`${name}/${name}`, name])));
    for (const name of NAMES) symlinkSync(`${name}\n`, join(tree, `${name}.link`));
    const destination = join(there, ...NAMES);
    const entries = await copy(host, `${tree}/`, destination);
    expect(listing(destination)).toEqual(listing(tree));
    expect(await drift(entries)).toEqual([]);
    for (const name of NAMES) writeFileSync(join(destination, name, name), "edited");
    expect(await drift(entries)).toHaveLength(NAMES.length);
    await remove(host, entries, { sudo: false });
    expect(listing(there)).toEqual({});
  });

  test("any name and any bytes arrive", async () => {
    const name = fc.string({ unit: fc.constantFrom(..."-'\"\\$`!*?[]{}~#%&;| \t\n\x01\x7fé."), minLength: 1 });
    await fc.assert(
      fc.asyncProperty(name, fc.uint8Array(), async (name, bytes) => {
        const destination = join(there, `${name}x`);
        const source = bytesSource(Buffer.from(bytes), 0o640);
        const { entries } = await sync(host, { source, destination, previous: [], sudo: false });
        expect(listing(there)).toEqual({ [`${name}x`]: `640 ${Buffer.from(bytes)}` });
        expect(await drift(entries)).toEqual([]);
        await remove(host, entries, { sudo: false });
      }),
      { seed: 4, numRuns: 8 },
    );
  });

  test("drift is found and repaired, and untouched files are not written again", async () => {
    const tree = local({ same: "1", edited: "2", deleted: "3", mode: "4", swapped: "5", "dir/f": "6" });
    symlinkSync("same", join(tree, "link"));
    const previous = await copy(host, `${tree}/`, there);
    const inodes = () => ["same", "mode"].map((name) => statSync(join(there, name)).ino);
    const before = inodes();
    const elsewhere = local({ f: "not ours" });
    chmodSync(elsewhere, 0o777);
    writeFileSync(join(there, "edited"), "x");
    chmodSync(join(there, "mode"), 0o666);
    for (const name of ["deleted", "link", "swapped", "dir"]) rmSync(join(there, name), { recursive: true });
    symlinkSync("mode", join(there, "link"));
    symlinkSync(elsewhere, join(there, "dir"));
    mkdirSync(join(there, "swapped"));
    expect((await drift(previous)).sort()).toEqual([
      "/deleted missing",
      "/dir type",
      "/dir/f missing",
      "/edited content",
      "/link content",
      "/mode mode",
      "/swapped type",
    ]);
    await copy(host, `${tree}/`, there, { previous });
    expect(listing(there)).toEqual(listing(tree));
    expect(inodes()).toEqual(before);
    expect(listing(elsewhere)).toEqual({ f: "644 not ours" });
  });

  test("a link to a directory is replaced, not written through", async () => {
    const tree = local({ "v1/f": "1", "v2/f": "2" });
    symlinkSync("v1", join(tree, "current"));
    const previous = await copy(host, `${tree}/`, there);
    rmSync(join(tree, "current"));
    symlinkSync("v2", join(tree, "current"));
    await copy(host, `${tree}/`, there, { previous });
    expect(listing(there)).toEqual(listing(tree));
  });

  test("what was there before, or came later, stays", async () => {
    writeFileSync(join(there, "old"), "old");
    handOver();
    const entries = await copy(host, `${local({ old: "new", fresh: "", "dir/f": "" })}/`, there);
    writeFileSync(join(there, "dir/later"), "later");
    await remove(host, entries, { sudo: false });
    expect(listing(there)).toEqual({ old: "644 new", "dir/": "755", "dir/later": "644 later" });
  });

  test("more files than fit on a command line", async () => {
    const files = Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`${n}`.padEnd(240, "x"), `${n}`]));
    const entries = await copy(host, `${local(files)}/`, there);
    expect(readdirSync(there)).toHaveLength(600);
    expect(await drift(entries)).toEqual([]);
    await remove(host, entries, { sudo: false });
    expect(listing(there)).toEqual({});
  });
}
