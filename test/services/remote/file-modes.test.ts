// Nothing becomes more open than it was, unless the configuration says so.
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { namesContents } from "../../../src/ssh/files/source";
import { applyModeRule } from "../../../src/ssh/files/source-modes";
import { folder, listing } from "../../support/sshd-host";
import { machine } from "../../support/sshd-in-process";

process.umask(0o022);

test.each([
  ["a shell", false],
  ["SFTP", true],
])(
  "with %s, directories that were there keep their modes, and write bits are sent only on request",
  async (_, sftpOnly) => {
    const { sshd, tf, deploy, at } = await machine({ sftpOnly });
    for (const [name, mode] of [
      [".ssh", 0o700],
      ["drop", 0o1777],
    ]) {
      mkdirSync(at(name));
      chmodSync(at(name), mode);
    }
    const source = `${folder(sshd.directory, { ".ssh/config": "", "drop/f": "", "new/run": "" })}/`;
    const checkOut = (umask: number) => {
      for (const name of ["", ".ssh", "drop", "new", "new/run"]) chmodSync(join(source, name), 0o777 & ~umask);
      for (const name of [".ssh/config", "drop/f"]) chmodSync(join(source, name), 0o666 & ~umask);
    };
    const theirs = { ".ssh/": "700", "drop/": "1777" };
    checkOut(0);
    await deploy({ tree: { source, destination: "~" } });
    expect(listing(sshd.home)).toEqual({
      ...theirs,
      ".ssh/config": "644 ",
      "drop/f": "644 ",
      "new/": "755",
      "new/run": "755 ",
    });
    checkOut(0o002);
    await tf.expectEmptyPlan();
    await deploy({ tree: { source, destination: "~", preserve_modes: true } });
    expect(listing(sshd.home)).toEqual({
      ...theirs,
      ".ssh/config": "664 ",
      "drop/f": "664 ",
      "new/": "775",
      "new/run": "775 ",
    });
    await tf.expectEmptyPlan();
    await tf.destroy();
    expect(listing(sshd.home)).toEqual(theirs);
  },
);

test.each(["narrowed", "preserved", "normalized"])(
  "on Windows, where all modes read 0666, %s modes are normalized",
  (rule) => {
    const items = [
      { kind: "directory", mode: 0o666 },
      { kind: "file", mode: 0o666 },
      { kind: "file", mode: 0o444 },
    ];
    applyModeRule(items, rule, "win32");
    expect(items.map(({ mode }) => mode)).toEqual([0o755, 0o644, 0o644]);
  },
);

test("on Windows, and only there, a source that ends in a backslash stands for its contents", () => {
  expect([namesContents("site\\", "win32"), namesContents("site\\", "linux")]).toEqual([true, false]);
});
