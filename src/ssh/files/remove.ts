import { execute } from "../commands/execute";
import { chmodEach, onEach } from "../commands/quoting";
import type { Host } from "../host";
import { ancestors, type Entry, isDirectory, isLocked } from "./entry";
import { inspect } from "./inspect";
import { leadsElsewhere } from "./remote-state";
import { ifRefused, inParallel, shellOrSftp } from "./sftp";

/**
 * Removes the entries that we created, or those of them that `only` picks. A directory stays while it holds anything
 * else. Gives the paths that were left because they now lead to something that we did not put there.
 */
export async function remove(
  host: Host,
  entries: readonly Entry[],
  sudo: boolean,
  only: (entry: Entry) => boolean = () => true,
): Promise<string[]> {
  const doomed = (entry: Entry) => entry.created === true && only(entry);
  if (!entries.some(doomed)) return [];
  const relevant = entries.filter((entry) => isDirectory(entry) || doomed(entry));
  // The first release did not record where parents lead. Behind a link, a file is then known by its content.
  const unrecorded = relevant.filter(({ kind, leadsTo }) => kind === "parent" && leadsTo === undefined);
  const found = await inspect(host, relevant, { sudo }, () => unrecorded.length > 0);
  const isBehindDoubtfulLink = under(unrecorded.filter((parent) => found(parent).kind === "link"));
  const isDisplaced = under(
    relevant.filter((entry) =>
      entry.kind === "directory" ? found(entry).kind === "link" : leadsElsewhere(entry, found(entry)),
    ),
  );
  const isForeign = (entry: Entry) => {
    const { kind, digest } = found(entry);
    if (isDisplaced(entry)) return true;
    if (isDirectory(entry) || kind === "missing") return false;
    return kind !== entry.kind || (isBehindDoubtfulLink(entry) && !(entry.digest && digest?.startsWith(entry.digest)));
  };
  const ours = relevant.filter((entry) => !isForeign(entry));
  const directories = ours.filter((entry) => isDirectory(entry) && found(entry).kind === "directory");
  const files = ours.filter((entry) => !isDirectory(entry) && found(entry).kind !== "missing");
  const locked = directories.filter(isLocked);
  await erase(host, sudo, { files: paths(files), directories: paths(directories.filter(doomed)), locked });
  return paths(relevant.filter((entry) => !isDirectory(entry) && isForeign(entry)));
}

const paths = (entries: readonly Entry[]) => entries.map(({ path }) => path);

/** A test for whether an entry is one of these, or lies below one. */
export function under(tops: readonly Entry[]): (entry: Entry) => boolean {
  const known = new Set(paths(tops));
  return ({ path }) => known.size > 0 && (known.has(path) || ancestors(path).some((above) => known.has(above)));
}

interface Erasure {
  files: string[];
  /** From the top down. Those that are not empty stay. */
  directories: string[];
  /** Directories that must be made writable for the time. */
  locked?: Entry[];
}

export function erase(host: Host, sudo: boolean, { files, directories, locked = [] }: Erasure): Promise<void> {
  const lines = [
    "export LC_ALL=C",
    "failed=0",
    ...onEach("chmod u+rwx", paths(locked), " 2>/dev/null"),
    ...onEach("rm -f", files, " || failed=1"),
    ...onEach("rmdir", directories.toReversed(), " 2>/dev/null"),
    ...chmodEach(locked.toReversed(), " 2>/dev/null"),
    "exit $failed",
  ];
  return shellOrSftp(
    host,
    { sudo },
    () => execute(host, { lines, sudo }),
    async (sftp) => {
      for (const { path, mode } of locked) await sftp.set(path, { mode: mode | 0o700 }).catch(ifRefused);
      try {
        await inParallel(files, (path) =>
          sftp.unlink(path).catch(async (error) => {
            if (await sftp.lstat(path).catch(ifRefused)) throw error;
          }),
        );
        for (const path of directories.toReversed()) await sftp.rmdir(path).catch(ifRefused);
      } finally {
        for (const { path, mode } of locked.toReversed()) await sftp.set(path, { mode }).catch(ifRefused);
      }
    },
  );
}
