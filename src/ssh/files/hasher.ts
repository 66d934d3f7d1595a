// The SHA-256 of files on the host.
import { createHash } from "node:crypto";
import { quote } from "../commands/quoting";
import type { SftpRequests } from "./sftp";

/** Defines `find_hasher`, which puts a command in `$sum`. OpenSSL is several times faster than most builds of the others. */
export const FIND_HASHER = `sum=
find_hasher() {
  [ -z "$sum" ] || return 0
  for sum in 'openssl dgst -sha256 -r' sha256sum 'sha256 -r' 'shasum -a 256'; do
    $sum </dev/null >/dev/null 2>&1 && return
  done
  echo 'The machine has none of sha256sum, sha256, shasum and openssl.' >&2; exit 1
}`;

/** For a program that hashes only these files. OpenSSL takes longer to start than sha256sum takes for one under 1 MiB. */
export function quickHasherLines([file, another]: readonly { path: string }[]): string[] {
  if (!file || another) return [];
  const path = quote(file.path);
  const isSmall = `[ -f ${path} ] && [ -z "$(find -L ${path} -size +2048 2>/dev/null)" ]`;
  return [`if ${isSmall} && command -v sha256sum >/dev/null; then sum=sha256sum; fi`];
}

const CHUNK_BYTES = 128 * 1024;
const CHUNKS_AT_ONCE = 8;

/** Yields the first `size` bytes of a file, or all of it if it is shorter. */
export async function* readThroughSftp(sftp: SftpRequests, path: string, size: number): AsyncGenerator<Buffer> {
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
    for (let at = 0; at < size; at += CHUNKS_AT_ONCE * CHUNK_BYTES) {
      const starts = Array.from({ length: CHUNKS_AT_ONCE }, (_, index) => at + index * CHUNK_BYTES);
      for (const chunk of await Promise.all(starts.filter((start) => start < size).map(readChunk))) {
        if (chunk.length === 0) return;
        yield chunk;
      }
    }
  } finally {
    await file.close();
  }
}

export async function hashThroughSftp(sftp: SftpRequests, path: string, size: number): Promise<string> {
  const digest = createHash("sha256");
  for await (const chunk of readThroughSftp(sftp, path, size)) digest.update(chunk);
  return digest.digest("hex");
}
