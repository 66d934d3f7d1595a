import type { Stats } from "ssh2";
import { type Access, type Entry, sha256 } from "./entry";
import { hashThroughSftp } from "./hasher";
import { type RecordQuery, readRecordsThroughSftp } from "./records";
import type { Findings, RemoteFile } from "./remote-state";
import { ifRefused, inParallel, type Sftp } from "./sftp";

/** SFTP has no digests, so a file is read to be hashed. */
export async function inspectThroughSftp(
  sftp: Sftp,
  entries: readonly Entry[],
  { owner, group, followLinks, records }: Access & { records?: RecordQuery },
  hashed: (entry: Entry) => boolean,
): Promise<Findings> {
  const found = new Map<string, RemoteFile>();
  await inParallel(entries, async (entry) => {
    const { path } = entry;
    const own = await sftp.lstat(path).catch(ifRefused);
    if (!own) return;
    const isLink = own.isSymbolicLink();
    const stats = isLink ? await sftp.stat(path).catch(ifRefused) : own;
    const followed = isLink && followLinks && entry.kind === "file" && !stats?.isDirectory();
    const there: RemoteFile = { kind: isLink && !followed ? "link" : kindOf(stats), followed };
    found.set(path, there);
    if (there.kind === "link") there.digest = sha256(await sftp.readlink(path));
    if (!stats) return;
    const [mode, { uid, gid }] = [stats.mode & 0o7777, stats];
    if (stats.isFile() || stats.isDirectory()) there.details = { mode, uid, gid, names: 1, hasAcl: false };
    if (there.kind === "link") {
      there.linksToDirectory = stats.isDirectory();
      if (there.linksToDirectory) there.realPath = await sftp.realpath(path);
      return;
    }
    there.wrongOwner = uid !== Number(owner ?? uid) || gid !== Number(group ?? gid);
    // A directory may inherit the setgid bit from its parent.
    const accepted = entry.kind === "directory" ? [entry.mode, entry.mode | 0o2000] : [entry.mode];
    there.wrongMode = !accepted.includes(mode);
    if (stats.isFile() && entry.kind === "file" && hashed(entry)) {
      there.digest = await hashThroughSftp(sftp, path, stats.size).catch(ifRefused);
    }
  });
  return { found, stored: records ? await readRecordsThroughSftp(sftp, records) : new Map() };
}

function kindOf(stats: Stats | undefined): RemoteFile["kind"] {
  if (!stats) return "missing";
  if (stats.isFile()) return "file";
  return stats.isDirectory() ? "directory" : "other";
}
