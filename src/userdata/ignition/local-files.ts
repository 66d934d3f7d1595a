import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join, posix, relative, resolve, sep } from "node:path";
import { limits, MIB } from "../limits";
import type { Report, Site } from "./report";

/** The `files_dir` of a rendering, and how much has been read from it. */
export interface LocalFiles {
  directory: string | undefined;
  bytes: number;
  count: number;
}

export type TreeEntry = { path: string } & (
  | { content: Buffer; executable: boolean }
  | { target: string }
  | { directory: true }
);

class Refusal extends Error {}

export function readLocalFile(files: LocalFiles, name: string, site: Site, report: Report): Buffer | undefined {
  return attempt(site, report, () => readFile(files, resolveLocal(files, name)).content);
}

/** A directory and all that is under it: depth first, and by the bytes of their names. */
export function readLocalTree(files: LocalFiles, name: string, site: Site, report: Report): TreeEntry[] {
  const entries: TreeEntry[] = [];
  const walk = (directory: string, prefix: string): void => {
    entries.push({ path: prefix, directory: true });
    const children = readdirSync(directory, { withFileTypes: true });
    for (const child of children.sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)))) {
      const [onDisk, path] = [join(directory, child.name), posix.join(prefix, child.name)];
      if (child.isDirectory() || child.isSymbolicLink()) spend(files, 0);
      if (child.isDirectory()) walk(onDisk, path);
      else
        entries.push(
          child.isSymbolicLink() ? { path, target: readlinkSync(onDisk) } : { path, ...readFile(files, onDisk) },
        );
    }
  };
  attempt(site, report, () => walk(resolveLocal(files, name), "."));
  return entries;
}

function attempt<T>(site: Site, report: Report, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    const detail =
      error instanceof Refusal ? error.message : `${error.message}. Check the path, which starts at \`files_dir\`.`;
    report.error(site, "A local file cannot be used", detail);
    return undefined;
  }
}

function resolveLocal({ directory }: LocalFiles, name: string): string {
  if (!directory)
    throw new Refusal(
      "Local paths need `files_dir`. Set it on the `frostmoln_ct_config` data source, or give the text inline.",
    );
  const path = join(resolve(directory), name);
  if (relative(directory, path).split(sep)[0] === "..")
    throw new Refusal("The path leads out of `files_dir`. Move the file into it.");
  return path;
}

function readFile(files: LocalFiles, path: string): { content: Buffer; executable: boolean } {
  const stats = statSync(path);
  if (!stats.isFile())
    throw new Refusal(`${path} is not a regular file. Name a file, or use \`storage.trees\` for a directory.`);
  spend(files, stats.size);
  return { content: readFileSync(path), executable: (stats.mode & 0o111) !== 0 };
}

function spend(files: LocalFiles, bytes: number): void {
  files.bytes += bytes;
  if (++files.count <= limits.localFiles && files.bytes <= limits.localBytes) return;
  const limit = `${limits.localBytes / MIB} MiB and ${limits.localFiles} files`;
  throw new Refusal(`The local files pass the limit of ${limit}. Have the machine download them instead.`);
}
