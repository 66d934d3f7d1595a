// What writing over a file, and removing one, must do on every kind of server.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { findDrift } from "../../src/ssh/files/drift";
import { remove } from "../../src/ssh/files/remove";
import { bytesSource, scanSource } from "../../src/ssh/files/source";
import { sync } from "../../src/ssh/files/sync";
import type { Host } from "../../src/ssh/host";
import type { Sshd } from "../support/sshd";
import { copy, folder, listing, never, reach, targetOf } from "../support/sshd-host";

export function takeoverCases(start: () => Promise<Sshd>, { hasShell = true } = {}): void {
  let sshd: Sshd;
  let host: Host;
  let there: string;
  const handOver = () => execFileSync("chown", ["-hR", `${sshd.user}:`, there]);
  const put = (root: string, name: string, text: string, mode: number) => {
    writeFileSync(join(root, name), text);
    chmodSync(join(root, name), mode);
  };
  const write = (name: string, text: string, options = {}, mode = 0o644) => {
    const source = bytesSource(Buffer.from(text), mode);
    return sync(host, { source, destination: join(there, name), previous: [], sudo: false, ...options });
  };

  beforeAll(async () => {
    process.umask(0o022);
    sshd = await start();
    host = await reach(targetOf(sshd));
  });
  afterAll(() => sshd.stop());
  beforeEach(() => {
    there = folder(sshd.home);
    handOver();
  });

  test("a source opens an old file to nobody new, also on a repair, and its execute bits go to the readers", async () => {
    const tree = folder(sshd.directory);
    const cases = {
      a: [0o644, 0o600, "600"],
      B: [0o755, 0o640, "750"],
      å: [0o600, 0o644, "600"],
      "d\n": [0o644, 0o775, "644"],
      e: [0o755, 0o444, "555"],
    } as const;
    for (const [name, [own, old]] of Object.entries(cases)) {
      put(tree, name, "new", own);
      put(there, name, name === "B" ? "new" : "old", old);
    }
    handOver();
    const wanted = Object.fromEntries(Object.entries(cases).map(([name, modes]) => [name, `${modes[2]} new`]));
    const previous = await copy(host, `${tree}/`, there);
    expect([listing(there), await findDrift(host, previous, { sudo: false })]).toEqual([wanted, []]);
    put(there, "a", "edited", 0o666);
    rmSync(join(there, "B"));
    await copy(host, `${tree}/`, there, { previous });
    expect(listing(there)).toEqual(wanted);
  });

  test("content keeps the old mode, unless it has a mode or is a secret", async () => {
    for (const name of ["plain", "set", "secret"]) put(there, name, "old", 0o750);
    handOver();
    await write("plain", "new");
    await write("set", "new", { modeIsSet: true });
    await write("secret", "new", { secret: { unchanged: false } }, 0o600);
    expect(listing(there)).toEqual({ plain: "750 new", set: "644 new", secret: "600 new" });
  });

  test("others' bytes are copied under any name, ours are not, and a second resource takes over the duty to remove", async () => {
    const names = ["plain", " a b ", "new\nline", "back\\slash", "*"];
    for (const name of names) put(there, name, `their ${name}`, 0o644);
    handOver();
    const copies = {};
    const onBackup = ({ path, copy }) => (copies[basename(path)] = readFileSync(copy, "utf8"));
    const tree = folder(sshd.directory);
    const send = async (id: string) => {
      for (const name of [...names, "made"]) put(tree, name, `${id} ${name}`, 0o644);
      const source = await scanSource(`${tree}/`, never);
      const validate = hasShell ? "test -s %s" : undefined;
      const options = { sudo: false, holder: { id }, onBackup };
      const { entries, record } = await sync(host, { ...options, source, destination: there, previous: [], validate });
      return () => remove(host, entries, { ...options, holder: { id, record } });
    };
    const [removeFirst, removeSecond] = [await send("first"), await send("second")];
    await removeFirst();
    expect(listing(there).made).toBe("644 second made");
    await removeSecond();
    expect(Object.keys(listing(there)).sort()).toEqual(names.toSorted());
    expect(copies).toEqual(Object.fromEntries(names.map((name) => [name, `their ${name}`])));
    expect(readdirSync(join(sshd.home, ".frostmoln"))).toEqual(["backups"]);
  });

  test("a link is replaced and named, or else written through", async () => {
    for (const name of ["replaced", "followed"]) {
      put(there, `${name}.1`, "old", 0o600);
      put(there, `${name}.2`, "old", 0o600);
      symlinkSync(`${name}.1`, join(there, `${name}.soft`));
      linkSync(join(there, `${name}.2`), join(there, `${name}.hard`));
    }
    symlinkSync("made", join(there, "dangling"));
    handOver();
    expect((await write("replaced.soft", "new")).losses).toEqual([expect.stringContaining("was a symbolic link")]);
    const { losses } = await write("replaced.hard", "new");
    if (hasShell) expect(losses).toEqual([expect.stringContaining("had other hard links")]);
    for (const name of ["followed.soft", "followed.hard", "dangling"]) {
      const { entries, losses } = await write(name, "new", { followLinks: true });
      expect([losses, await findDrift(host, entries, { sudo: false, followLinks: true })]).toEqual([[], []]);
      await remove(host, entries, { sudo: false });
    }
    expect([listing(there), listing(sshd.tmp)]).toEqual([
      {
        ...{ "replaced.1": "600 old", "replaced.soft": "600 new", "replaced.2": "600 old", "replaced.hard": "600 new" },
        ...{ "followed.1": "600 new", "followed.soft": "-> followed.1" },
        ...{
          "followed.2": hasShell ? "600 new" : "600 old",
          "followed.hard": "600 new",
          dangling: "-> made",
          made: "644 new",
        },
      },
      {},
    ]);
  });

  test("in one tree, some files are written through and others renamed", async () => {
    const elsewhere = folder(there, { target: "old" });
    symlinkSync(join(elsewhere, "target"), join(there, "a"));
    handOver();
    const source = await scanSource(`${folder(sshd.directory, { a: "1", "d/b": "2" })}/`, never);
    await sync(host, { source, destination: there, previous: [], sudo: false, followLinks: true });
    expect([listing(elsewhere), listing(join(there, "d")), listing(sshd.tmp)]).toEqual([
      { target: "644 1" },
      { b: "644 2" },
      {},
    ]);
  });

  test.each([
    ["recorded", (entry) => entry],
    ["not recorded, as by the first release", (entry) => ({ ...entry, leadsTo: undefined })],
  ])("a path that now leads to another's file is left, where parents are %s", async (_, stored) => {
    for (const name of ["app", "real", "theirs"]) mkdirSync(join(there, name));
    symlinkSync("real", join(there, "linked"));
    put(there, "theirs/conf", "theirs", 0o644);
    handOver();
    const [moved, linked] = [await write("app/conf", "ours"), await write("linked/conf", "ours")];
    renameSync(join(there, "app"), join(there, "app.old"));
    symlinkSync("theirs", join(there, "app"));
    expect((await remove(host, moved.entries.map(stored), { sudo: false })).stranded).toEqual([
      join(there, "app/conf"),
    ]);
    expect((await remove(host, linked.entries.map(stored), { sudo: false })).stranded).toEqual([]);
    expect([listing(join(there, "theirs")), listing(join(there, "real"))]).toEqual([{ conf: "644 theirs" }, {}]);
  });

  test("a repair behind a new link takes that file over, and does not make it ours to remove", async () => {
    const first = await write("app/conf", "ours");
    rmSync(join(there, "app"), { recursive: true });
    const theirs = folder(there);
    put(theirs, "conf", "theirs", 0o600);
    symlinkSync(theirs, join(there, "app"));
    handOver();
    const second = await write("app/conf", "ours", { previous: first.entries });
    expect(second.stranded).toEqual([join(there, "app/conf")]);
    await remove(host, second.entries, { sudo: false });
    expect(listing(theirs)).toEqual({ conf: "600 ours" });
  });
}
