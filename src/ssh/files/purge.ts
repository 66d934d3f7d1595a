import { posix } from "node:path";
import { execute } from "../commands/execute";
import { readFields } from "../commands/fields";
import { chmodEach, onEach } from "../commands/quoting";
import type { Host } from "../host";
import { BACKUP_FUNCTIONS, type BackupOptions, explainBackupFailure, guardedLines, readBackups } from "./backup";
import type { Claims } from "./claims";
import { childPath, type Entry, isLocked, pathsOf } from "./entry";
import { EXIT_UNLESS_WANTED, isLatestFunction, NO_RECORD_CHANGE } from "./record-change";
import { FIND_STORE } from "./store";
import { findStrays, type StrayQuery, type Strays } from "./strays";

export interface PurgeOptions extends StrayQuery, BackupOptions {
  wanted: readonly Entry[];
  claims: Claims;
  /** The record of the write that the purge follows. */
  record: string | undefined;
  /** What the plan named. Nothing else is removed. */
  named: Strays | undefined;
}

/** Removes what was named and is still a stray. Gives the other strays, by absolute path. */
export async function purge(host: Host, options: PurgeOptions): Promise<string[]> {
  const { root, sudo, holder, claims, named } = options;
  async function work() {
    const { realRoot = root, paths = [] } = (await findStrays(host, options)) ?? {};
    // If a link above the root has changed, the same names are other files.
    const allowed = new Set(named?.realRoot === realRoot ? named.paths : []);
    const entryOf = (path: string): Entry => ({ path: posix.resolve(root, path), kind: "file", mode: 0 });
    const isClaimed = await claims.byOthers({ host, sudo }, holder, paths.map(entryOf));
    const strays = paths.filter((path) => !isClaimed(entryOf(path)));
    const doomed = strays.filter((path) => allowed.has(path));
    if (doomed.length > 0) await removeAll(host, { realRoot, paths: doomed }, options);
    return strays.filter((path) => !allowed.has(path)).map((path) => childPath(root, path));
  }
  return named ? claims.exclusively("removal", { host, sudo }, [], work) : work();
}

// A directory that has become a link since the listing leads out of the tree, so it is not entered.
const ENTER_WITHOUT_LINKS = 'cd -P "$here" 2>/dev/null && [ "$PWD" = "$here" ]';

async function removeAll(host: Host, { realRoot, paths }: Strays, options: PurgeOptions): Promise<void> {
  const { root, sudo, holder, record, wanted, onBackup } = options;
  const absolute = (path: string) => posix.resolve(realRoot, path);
  const files = paths
    .filter((path) => !path.endsWith("/"))
    .map((path) => ({ path: absolute(path), ours: onBackup && [] }));
  const directories = paths
    .filter((path) => path.endsWith("/"))
    .map((path) => ({ path: absolute(path), ours: undefined }));
  const parents = new Set(paths.map((path) => posix.dirname(absolute(path))));
  const locked = wanted
    .filter(isLocked)
    .map(({ path, mode }) => ({ path: absolute(posix.relative(root, path)), mode }))
    .filter(({ path }) => parents.has(path));
  const expected = record ? { patterns: [`*.${holder}.*`], seen: [record], required: [record] } : undefined;
  const lines = [
    "export LC_ALL=C",
    FIND_STORE,
    BACKUP_FUNCTIONS,
    ...isLatestFunction({ ...NO_RECORD_CHANGE, expected }),
    EXIT_UNLESS_WANTED,
    `failed=0; delete() { rm -f "$@" 2>/dev/null || for name do rm -f "$here/\${name#./}" || failed=1; done; }`,
    // A directory that has got new files stays. One that is empty and cannot be removed is an error.
    `prune() { rmdir "$@" 2>/dev/null || for name do`,
    `  [ -z "$(find "$name" -prune -type d -empty 2>/dev/null)" ] || rmdir "$here/\${name#./}" || failed=1`,
    "done; }",
    ...["cleanup() { :", ...chmodEach(locked, " 2>/dev/null"), "}"],
    ...onEach("chmod u+rwx", pathsOf(locked), " 2>/dev/null"),
    ...guardedLines(files, "delete", ":", ENTER_WITHOUT_LINKS),
    ...guardedLines(
      directories.sort((a, b) => b.path.split("/").length - a.path.split("/").length),
      "prune",
      ":",
      ENTER_WITHOUT_LINKS,
    ),
    "[ $failed = 0 ]",
  ];
  await execute(host, { lines, sudo, stdout: readFields(readBackups(options)).push }).catch((error) => {
    throw explainBackupFailure(error);
  });
}
