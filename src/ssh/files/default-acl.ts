// A directory's default ACL limits the mode of what is created in it. We set modes with chmod, which would ignore that.
import { posix } from "node:path";
import { capture } from "../commands/execute";
import { quote } from "../commands/quoting";
import type { Host } from "../host";
import { childPath } from "./entry";
import { parseListing } from "./inspect-shell-output";
import type { RemoteState } from "./remote-state";
import { ifRefused, inParallel, type Sftp } from "./sftp";
import type { Item } from "./source";
import { limitMode } from "./takeover";
import { type NewItems, newStageName } from "./upload-plan";

/** The nearest directory above a path that is on the host already. */
export function existingParent(path: string, found: RemoteState): string {
  const parent = posix.dirname(path);
  return parent === "/" || found({ path: parent }).kind !== "missing" ? parent : existingParent(parent, found);
}

/** Says whether the limit took anything away. */
function limitAll(items: Item[], limit: number): boolean {
  const tooOpen = items.filter((item) => item.mode & 0o777 & ~limit);
  for (const item of tooOpen) limitMode(item, limit);
  return tooOpen.length > 0;
}

// Both ways make a directory with mode 0777, to see which mode it gets. That needs no getfacl on the host.

/** Takes from new items what a default ACL would not give them. Only `ls` shows an ACL, so over SFTP this does nothing. */
export async function obeyDefaultAcls(host: Host, sudo: boolean, fresh: NewItems, found: RemoteState): Promise<void> {
  const suspects = [...fresh].filter(([path]) => found({ path }).details?.hasAcl);
  if (suspects.length === 0) return;
  const name = newStageName();
  const lines = suspects.map(([directory]) => {
    const path = quote(childPath(directory, name));
    return `if mkdir ${path} 2>/dev/null; then line=$(cd ${path} && ls -ldn .); rmdir ${path}; echo "$line"; else echo; fi`;
  });
  const listed = (await capture(host, ["export LC_ALL=C; umask 0", ...lines], sudo)).split("\n");
  for (const [index, [, items]] of suspects.entries()) {
    limitAll(items, (parseListing(listed[index] ?? "")?.mode ?? 0o777) & 0o777);
  }
}

/** Says whether it changed a mode. `stage` is in the record, so the next run removes what a broken link leaves. */
export async function obeyDefaultAclsThroughSftp(sftp: Sftp, fresh: NewItems, stage: string): Promise<boolean> {
  let changed = false;
  await inParallel(fresh, async ([directory, items]) => {
    const path = childPath(directory, stage);
    const [, stats] = await Promise.all([
      sftp.mkdir(path, 0o777).catch(ifRefused),
      sftp.lstat(path).catch(ifRefused),
      sftp.rmdir(path).catch(ifRefused),
    ]);
    // The server's umask shows here too. The usual one must not undo preserve_modes.
    const limit = (stats?.mode ?? 0o777) & 0o777;
    if ((limit | 0o022) !== 0o777 && limitAll(items, limit)) changed = true;
  });
  return changed;
}
