// Writing over a file where a rename cannot work. The file is not emptied first, so the old bytes keep their room on the
// disk, and they are put back if the write fails.
import { chmodEach, quote } from "../commands/quoting";
import type { Access } from "./entry";
import { readThroughSftp } from "./hasher";
import { chownEach } from "./overwrite";
import { ifRefused, inParallel, type SftpRequests } from "./sftp";
import { type Item, readItem } from "./source";
import type { Work } from "./upload-plan";

// `rewrite STAGED PATH` fails with status 1 if the old content is back, and with 2 if it is not.
// It ignores signals, since a message to a link that has broken must not keep the old content from being put back.
export const REWRITE_FUNCTIONS = `
overwrite() {
  said=$({ dd if="$1" of="$2" bs=65536 conv=notrunc &&
    { [ ! -s "$2" ] || dd if=/dev/null of="$2" bs=1 seek=$(($(wc -c < "$1"))); }; } 2>&1) && return
  printf '%s\\n' "Cannot write $2: \${said%%"$nl"*}" >&2; return 1
}
rewrite() (
  trap '' HUP PIPE TERM
  old=\${1%/*}/.frostmoln-old
  if [ ! -e "$2" ]; then
    overwrite "$1" "$2" || { rm -f "$(readlink -f "$2")"; exit 2; }
  elif [ ! -r "$2" ]; then
    overwrite "$1" "$2" || exit 2
  else
    cat "$2" > "$old" || exit 1
    overwrite "$1" "$2" && exit
    overwrite "$old" "$2" && exit 1
    mv "$old" "\${1%/*}.old" && echo "The old content of $2 is in \${1%/*}.old." >&2; exit 2
  fi
)`;

/** Access is taken away before the new bytes arrive, and given only afterwards. */
export function inPlaceLines(item: Item, { old, worker }: Work, staged: string, access: Access): string[] {
  const { found, keepsAcl, keepsAttributes } = old.get(item) ?? {};
  const { details, readOnly, wrongOwner } = found ?? {};
  const path = quote(item.path);
  const write = `rewrite ${quote(staged)} ${path}`;
  const takesOwner = !keepsAttributes && details && details.uid !== worker?.uid;
  const owner = access.owner ?? (takesOwner ? String(worker?.uid) : undefined);
  const chown = chownEach([item], () => item.path, { ...access, owner, followLinks: true });
  if (!details) return [`${write} || exit 1`, ...chown, ...chmodEach([item])];
  const dropsAcl = details.hasAcl && !keepsAcl;
  // Writing clears the setuid and setgid bits.
  const untouched = details.mode === item.mode && item.mode <= 0o777;
  if (untouched && !readOnly && !wrongOwner && !takesOwner && !dropsAcl) return [`${write} || exit 1`];
  // With its ACL gone, the old mode would give the group what the ACL gave to some users.
  const oldMode = chmodEach([{ path: item.path, mode: dropsAcl ? details.mode & ~0o070 : details.mode }]);
  const undo = [...(chown.length > 0 ? [`chown ${details.uid}:${details.gid} ${path}`] : []), ...oldMode].join(" && ");
  return [
    ...(dropsAcl ? [`setfacl -b ${path} || :`] : []),
    `chmod 600 ${path}`,
    `{ ${[...chown, write].join(" && ")}; } || { [ $? != 1 ] || { ${undo}; } || :; exit 1; }`,
    ...chmodEach([item]),
  ];
}

const WRITES_AT_ONCE = 8;
type OpenFile = Awaited<ReturnType<SftpRequests["open"]>>;

/** Writes the bytes of `chunks` that lie between `from` and `to`, each at its own position. */
export function writeRange(file: OpenFile, chunks: Iterable<Buffer>, from = 0, to = Number.POSITIVE_INFINITY) {
  let end = 0;
  const write = async (chunk: Buffer) => {
    const start = end;
    end += chunk.length;
    const [first, last] = [Math.max(start, from), Math.min(end, to)];
    if (first < last) await file.write(chunk.subarray(first - start, last - start), first);
  };
  return inParallel(chunks, write, WRITES_AT_ONCE);
}

/** More than this of an old file is not held in memory. The file still grows first, which is where a full disk shows. */
const MAX_HELD_BYTES = 256 * 2 ** 20;

/** `onRestored` is called if the write fails and the old content is back. */
export async function rewriteThroughSftp(sftp: SftpRequests, item: Item, onRestored: () => Promise<unknown>) {
  const size = (await sftp.stat(item.path).catch(ifRefused))?.size;
  const old: Buffer[] = [];
  const overlap = Math.min(size ?? 0, item.size);
  const held = async () => {
    for await (const chunk of readThroughSftp(sftp, item.path, overlap)) old.push(chunk);
    return true;
  };
  const canRestore = overlap <= MAX_HELD_BYTES && size !== undefined && (await held().catch(ifRefused));
  const file = await sftp.open(item.path, size === undefined ? "w" : "r+");
  let overwritten = false;
  try {
    await writeRange(file, readItem(item), overlap);
    overwritten = true;
    await writeRange(file, readItem(item), 0, overlap);
    await file.truncate(item.size);
  } catch (error) {
    const restore = async () => {
      if (size === undefined) return sftp.unlink(await sftp.realpath(item.path));
      await file.truncate(size);
      if (overwritten) await writeRange(file, old);
      if (canRestore || !overwritten) await onRestored();
    };
    await restore().catch(() => {});
    throw error;
  } finally {
    await file.close();
  }
}
