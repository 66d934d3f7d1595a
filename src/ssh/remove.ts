import { type Entry, isDirectory, isLocked } from "./entry";
import { execute } from "./execute";
import type { Host } from "./host";
import { inspect } from "./inspect";
import { chmodEach, onEach } from "./shell";

/**
 * Removes the entries that we created, or those of them that `only` picks. A directory stays while it holds anything
 * else, and so does something of another kind that has taken an entry's place.
 */
export async function remove(
  host: Host,
  entries: readonly Entry[],
  sudo: boolean,
  only: (entry: Entry) => boolean = () => true,
): Promise<void> {
  const doomed = (entry: Entry) => entry.created === true && only(entry);
  if (!entries.some(doomed)) return;
  const relevant = entries.filter((entry) => entry.kind === "directory" || doomed(entry));
  const found = await inspect(host, relevant, { sudo }, () => false);
  const present = relevant.filter((entry) => {
    const { kind } = found(entry);
    return isDirectory(entry) ? kind === "directory" : kind === "file" || kind === "link";
  });
  const locked = present.filter(isLocked);
  const paths = (picked: Entry[]) => picked.map(({ path }) => path);
  const lines = [
    "export LC_ALL=C",
    "failed=0",
    ...onEach("chmod u+rwx", paths(locked), " 2>/dev/null"),
    ...onEach("rm -f", paths(present.filter((entry) => !isDirectory(entry))), " || failed=1"),
    ...onEach("rmdir", paths(present.filter((entry) => isDirectory(entry) && doomed(entry))).reverse(), " 2>/dev/null"),
    ...chmodEach(locked.toReversed(), " 2>/dev/null"),
    "exit $failed",
  ];
  await execute(host, { lines, sudo });
}
