// A directory's default ACL limits the mode of what is created in it. We set modes with chmod, which would ignore that.
import { posix } from "node:path";
import { capture } from "../commands/execute";
import { groupBy, quote } from "../commands/quoting";
import type { Host } from "../host";
import { childPath } from "./entry";
import { parseListing } from "./inspect-shell-output";
import type { RemoteState } from "./remote-state";
import { ifRefused, inParallel, shellOrSftp } from "./sftp";
import type { Item } from "./source";
import { limitMode } from "./takeover";
import { newStageName } from "./upload-plan";

/** The nearest directory above a path that is on the host already. */
export function existingParent(path: string, found: RemoteState): string {
  const parent = posix.dirname(path);
  return parent === "/" || found({ path: parent }).kind !== "missing" ? parent : existingParent(parent, found);
}

/** Takes from new files and directories what a default ACL would not give them. */
export async function obeyDefaultAcls(host: Host, sudo: boolean, items: Item[], found: RemoteState): Promise<void> {
  const byParent = groupBy(items, ({ path }) => existingParent(path, found));
  // SFTP does not show which directories have an ACL.
  const suspects = [...byParent.keys()].filter((path) => !found.worker || found({ path }).details?.hasAcl);
  if (suspects.length === 0) return;
  for (const [directory, limit] of await probe(host, sudo, suspects)) {
    for (const item of byParent.get(directory) ?? []) if (item.mode & 0o777 & ~limit) limitMode(item, limit);
  }
}

/** Makes a directory with mode 0777 in each place, to see which mode it gets. That needs no getfacl on the host. */
async function probe(host: Host, sudo: boolean, directories: string[]): Promise<Map<string, number>> {
  const name = newStageName();
  const limits = new Map<string, number>();
  await shellOrSftp(
    host,
    { sudo },
    async () => {
      const lines = directories.map((directory) => {
        const path = quote(childPath(directory, name));
        return `if mkdir ${path} 2>/dev/null; then line=$(cd ${path} && ls -ldn .); rmdir ${path}; echo "$line"; else echo; fi`;
      });
      const listed = (await capture(host, ["export LC_ALL=C; umask 0", ...lines], sudo)).split("\n");
      for (const [index, directory] of directories.entries()) {
        limits.set(directory, (parseListing(listed[index] ?? "")?.mode ?? 0o777) & 0o777);
      }
    },
    (sftp) =>
      inParallel(directories, async (directory) => {
        const path = childPath(directory, name);
        // The three requests leave together, so that a broken link does not leave the directory behind.
        const [, stats] = await Promise.all([
          sftp.mkdir(path, 0o777).catch(ifRefused),
          sftp.lstat(path).catch(ifRefused),
          sftp.rmdir(path).catch(ifRefused),
        ]);
        // The server's umask shows here too. The usual one must not undo preserve_modes.
        const mode = (stats?.mode ?? 0o777) & 0o777;
        limits.set(directory, (mode | 0o022) === 0o777 ? 0o777 : mode);
      }),
  );
  return limits;
}
