import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folder, listing } from "../../support/sshd-host";
import { machine } from "../../support/sshd-in-process";

process.umask(0o022);

/** A `machine`, with shorthands for what its other users do in the login's home. */
export async function machineWithFiles({ start, ...options }) {
  const parts = await machine(options, start);
  const { sshd, at } = parts;
  const handOver = () => execFileSync("chown", ["-hR", `${sshd.user}:`, sshd.home]);
  return {
    ...parts,
    handOver,
    /** Writes files as the login. */
    put(files: Record<string, string | Buffer>) {
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(at(name)), { recursive: true });
        writeFileSync(at(name), content);
      }
      handOver();
    },
    read: (name: string) => readFileSync(at(name), "latin1"),
    names: (name: string) => Object.keys(listing(at(name))).sort(),
    copyOf: (name: string, number = 1) =>
      readFileSync(join(at(".frostmoln/backups", at(name)), `copy-${number}`), "latin1"),
    /** A local directory, as a source that stands for its contents. */
    tree: (files: Record<string, string | Buffer>) => `${folder(sshd.directory, files)}/`,
  };
}
