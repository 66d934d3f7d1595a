// What frostmoln_directory and frostmoln_symlink must do on every kind of server.
import { on } from "node:events";
import { chmodSync, mkdirSync, renameSync, rmdirSync, rmSync, symlinkSync, watch } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listing } from "../../support/sshd-host";
import { machineWithFiles } from "./machine-with-files";

/** How often a name comes or goes during some work. A rename over it counts once, and a removal and a new link twice. */
async function changesTo(directory: string, name: string, work: () => Promise<unknown>) {
  const watcher = watch(directory);
  const events = on(watcher, "change");
  await work();
  // Events come in order, so this one comes after all the others.
  mkdirSync(join(directory, "end"));
  rmdirSync(join(directory, "end"));
  let count = 0;
  for await (const [kind, changed] of events) {
    if (changed === "end") break;
    if (kind === "rename" && changed === name) count++;
  }
  watcher.close();
  return count;
}

export function linkCases(server) {
  test("a directory gets its mode, and destroy leaves one that is not empty or was there", async () => {
    const { sshd, tf, deploy, at, put, tree } = await machineWithFiles(server);
    mkdirSync(at("was-there"), 0o700);
    put({ "theirs/f": "" });
    const source = tree({ "data/g": "" });
    const directories = (mode: string) => ({
      "frostmoln_directory.data": { destination: "srv/app/data", mode },
      "frostmoln_directory.filled": { destination: "srv/filled/" },
      "frostmoln_directory.old": { destination: "was-there" },
      "frostmoln_directory.theirs": { destination: "theirs", mode: "0750" },
      // These need the same directories, and come in no certain order.
      inside: { content: "", destination: "srv/app/data/f" },
      site: { source, destination: "srv/app" },
    });
    await deploy(directories("2770"));
    expect(listing(sshd.home)).toMatchObject({
      "srv/app/data/": "2770",
      "srv/filled/": "755",
      "was-there/": "700",
      "theirs/": "750",
    });

    for (const name of ["theirs", "srv/filled"]) chmodSync(at(name), 0o777);
    const { actions } = await deploy(directories("0700"));
    expect(Object.keys(actions).sort()).toEqual(["frostmoln_directory.data", "frostmoln_directory.theirs"]);
    expect(listing(sshd.home)).toMatchObject({ "srv/app/data/": "700", "srv/filled/": "777", "theirs/": "750" });

    put({ "srv/filled/theirs": "" });
    renameSync(at("srv/filled"), at("moved"));
    symlinkSync("../moved", at("srv/filled"));
    expect(await tf.fails("apply")).toContain("is a symbolic link, where a directory belongs");
    rmSync(at("srv/filled"));
    renameSync(at("moved"), at("srv/filled"));
    await tf.destroy();
    expect(Object.keys(listing(sshd.home)).sort()).toEqual([
      "srv/",
      "srv/filled/",
      "srv/filled/theirs",
      "theirs/",
      "theirs/f",
      "was-there/",
    ]);
  });

  test("directories go with the files in them, also when all are destroyed at once", async () => {
    const { tf, deploy, names } = await machineWithFiles(server);
    const pairs = ["a", "b", "c", "d"].flatMap((name) => [
      [`frostmoln_directory.${name}`, { destination: `${name}/data` }],
      [name, { content: "", destination: `${name}/data/f` }],
    ]);
    await deploy(Object.fromEntries(pairs));
    await tf.destroy();
    expect(names("")).toEqual([]);
  });

  test("a link is switched and repaired, and what it leads to is never touched", async () => {
    const { sshd, tf, deploy, at, put, copyOf } = await machineWithFiles(server);
    put({ "v1/f": "1", "v2/f": "2", file: "theirs" });
    const far = `../${"å long name/".repeat(12)}`;
    const links = (target: string) => ({
      "frostmoln_symlink.current": { destination: "app/current", target },
      "frostmoln_symlink.dangling": { destination: "file", target: far },
    });
    await deploy(links("../v1"));
    expect(await changesTo(at("app"), "current", () => deploy(links("~/v2")))).toBe(1);
    const theirs = { "v1/": "755", "v1/f": "644 1", "v2/": "755", "v2/f": "644 2", file: `-> ${far}` };
    expect(listing(sshd.home)).toEqual({ ...theirs, "app/": "755", "app/current": `-> ${at("v2")}` });
    expect(copyOf("file")).toBe("theirs");

    rmSync(at("app/current"));
    put({ "app/current/data": "theirs" });
    expect(await tf.fails("apply")).toContain("holds files of others");
    rmSync(at("app/current"), { recursive: true });
    symlinkSync("../v1", at("app/current"));
    const { changes } = await tf.apply();
    expect(changes["frostmoln_symlink.current"].before.drift).toEqual([`${at("app/current")}: target changed`]);
    await tf.destroy();
    expect(listing(sshd.home)).toEqual(theirs);
  });
}
