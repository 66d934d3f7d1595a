// A mark is an empty file in the store. It says that we made a path, and that the resource which made it has had to leave
// it to another. Whichever resource uses that path last removes it.
import { onEach, quote } from "../commands/quoting";
import { childPath, type Entry, keyOf, pathsOf } from "./entry";
import { ifRefused, inParallel, type SftpRequests } from "./sftp";
import type { SftpStore } from "./store";

export const MARK_PREFIX = "made.";
export const markOf = (path: string): string => MARK_PREFIX + keyOf(path);

// The mark is made before the second try. So if another resource's file was in the way, that resource will see the mark.
export const MARK_FUNCTIONS = `
mark() { make_store && true > "$store/$1"; }
unmark() { for name do [ ! -f "$store/$name" ] || rm -f "$store/$name"; done; }
release() {
  if [ -d "$3" ] && [ ! -L "$3" ]; then
    [ -z "$2" ] || rmdir "$3" || mark "$1"
    [ ! -f "$store/$1" ] || rmdir "$3"
  fi
  [ -d "$3" ] || unmark "$1"
}`;

/** Lines that remove the empty directories that are `created` or marked, and mark the created ones that have to stay. */
export function releaseLines(topDown: readonly Entry[]): string[] {
  const directories = topDown.toReversed();
  return [
    ...onEach("rmdir", pathsOf(directories.filter(({ created }) => created)), " 2>/dev/null"),
    ...directories.map(
      ({ path, created }) => `release ${markOf(path)} '${created ? 1 : ""}' ${quote(path)} 2>/dev/null`,
    ),
  ];
}

/** A mark that cannot be made only leaves something behind, which must not fail a destroy. */
export async function markThroughSftp(sftp: SftpRequests, store: SftpStore, paths: readonly string[]): Promise<void> {
  await inParallel(paths, async (path) => {
    const directory = await store.make().catch(ifRefused);
    const file = directory && (await sftp.open(childPath(directory, markOf(path)), "w").catch(ifRefused));
    if (file) await file.close();
  });
}

/** Does what `releaseLines` does. */
export async function releaseThroughSftp(sftp: SftpRequests, store: SftpStore, topDown: readonly Entry[]) {
  const isRemoved = (path: string) =>
    sftp.rmdir(path).then(
      () => true,
      async (error) => ifRefused(error) ?? !(await sftp.lstat(path).catch(ifRefused)),
    );
  for (const { path, created } of topDown.toReversed()) {
    const isGone = created && (await isRemoved(path));
    if (created && !isGone) await markThroughSftp(sftp, store, [path]);
    const mark = store.path && childPath(store.path, markOf(path));
    if (!mark || !(await sftp.lstat(mark).catch(ifRefused))) continue;
    if (isGone || (await isRemoved(path))) await sftp.unlink(mark).catch(ifRefused);
  }
}
