import { createHash } from "node:crypto";
import type { Stats } from "ssh2";
import { type Access, type Entry, sha256 } from "./entry";
import type { Found } from "./remote-state";
import { ifRefused, inParallel, type Sftp } from "./sftp";

const CHUNK_BYTES = 128 * 1024;
const CHUNKS_AT_ONCE = 8;

/** Fills `found`. SFTP has no digests, so a file is read to be hashed. */
export async function lookThroughSftp(
  sftp: Sftp,
  entries: readonly Entry[],
  { owner, group, followLinks }: Access,
  hashed: (entry: Entry) => boolean,
  found: Map<string, Found>,
): Promise<undefined> {
  await inParallel(entries, async (entry) => {
    const { path } = entry;
    const own = await sftp.lstat(path).catch(ifRefused);
    if (!own) return;
    const isLink = own.isSymbolicLink();
    const stats = isLink ? await sftp.stat(path).catch(ifRefused) : own;
    const followed = isLink && followLinks && entry.kind === "file" && !stats?.isDirectory();
    const there: Found = { kind: isLink && !followed ? "link" : kindOf(stats), followed };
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
      there.digest = await hash(sftp, path, stats.size).catch(ifRefused);
    }
  });
}

function kindOf(stats: Stats | undefined): Found["kind"] {
  if (!stats) return "missing";
  if (stats.isFile()) return "file";
  return stats.isDirectory() ? "directory" : "other";
}

async function hash(sftp: Sftp, path: string, size: number): Promise<string> {
  const file = await sftp.open(path, "r");
  const readChunk = async (at: number) => {
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - at));
    let filled = 0;
    for (let got = 1; got > 0 && filled < chunk.length; filled += got) {
      got = await file.read(chunk.subarray(filled), at + filled);
    }
    return chunk.subarray(0, filled);
  };
  try {
    const digest = createHash("sha256");
    for (let at = 0; at < size; at += CHUNKS_AT_ONCE * CHUNK_BYTES) {
      const starts = Array.from({ length: CHUNKS_AT_ONCE }, (_, index) => at + index * CHUNK_BYTES);
      for (const chunk of await Promise.all(starts.filter((start) => start < size).map(readChunk)))
        digest.update(chunk);
    }
    return digest.digest("hex");
  } finally {
    await file.close();
  }
}
