// Just before a file is replaced or removed, it is hashed. If we did not write its bytes, they are copied to the store.

import { posix } from "node:path";
import { groupBy } from "../../runtime/group-by";
import { batches, quote, words } from "../commands/quoting";
import { ExitError } from "../errors";
import { ancestors, childPath, pathsOf, shortDigest } from "./entry";
import { FIND_HASHER, hashThroughSftp, readThroughSftp } from "./hasher";
import { ifRefused, NO_SUCH_FILE, type Sftp, SftpError } from "./sftp";
import type { SftpStore } from "./store";

export const COPIES_KEPT = 5;

export interface Backup {
  path: string;
  copy: string;
}

export interface BackupOptions {
  /** Is told of each copy. Without it, none is made. */
  onBackup?(backup: Backup): void;
}

/** A file that is about to be replaced or removed. */
export interface Guarded {
  path: string;
  /** The short digests of our own bytes. Undefined if any bytes may go without a copy. */
  ours: readonly string[] | undefined;
  /** Whether what a link at the path leads to is at stake. */
  followed?: boolean;
}

export class BackupError extends Error {
  constructor(cause: string) {
    super(
      `${cause.trim()}\n\nThe file holds bytes that Terraform did not write, and no copy of them could be kept, so it was ` +
        "left as it is. Make room, or set sudo = true if the login may not read it, or set backup = false.",
    );
  }
}

export const BACKUP_NOTE = "backup";

// `guard OURS FOLLOW NAME…` works in the current directory, whose path is in $here. It prints a field B with the path of each
// file that it copied, and a field C with that of the copy. Hash programs disagree on how to print odd names, so such a
// file is hashed on its own. A copy that equals the last one is not made, or retries would push out the older ones.
export const BACKUP_FUNCTIONS = `${FIND_HASHER}
cr=$(printf '\\r')
is_ours() { case $ours in *"\${1%"\${1#${"?".repeat(16)}}"}"*) ;; *) return 1 ;; esac; }
keep_copy() {
  path=\${here%/}/\${1#./} last=0
  [ "$store" ] || { echo "There is no place for a copy of $path." >&2; return 1; }
  folder=$store/backups$path
  for copy in "$folder"/copy-[1-9]*; do
    [ ! -f "$copy" ] || [ "\${copy##*-}" -le $last ] || last=\${copy##*-}
  done
  copy=$folder/copy-$last
  if [ $last = 0 ] || [ "$($sum < "$copy")" != "$($sum < "$1")" ]; then
    copy=$folder/copy-$((last + 1))
    make_store && (umask 077; mkdir -p "$folder" && cat "$1" > "$folder/partial") && mv "$folder/partial" "$copy" ||
      { rm -f "$folder/partial"; (cd "$store" && rmdir -p "backups$path") 2>/dev/null; echo "Cannot copy $path." >&2; return 1; }
    [ $last -lt ${COPIES_KEPT} ] || rm -f "$folder/copy-$((last + 1 - ${COPIES_KEPT}))"
  fi
  printf 'B%s\\0C%s\\0' "$path" "$copy"
}
guard() {
  ours=$1 follow=$2 plain= index=0 earlier=$note note=${BACKUP_NOTE}; shift 2
  for name do
    index=$((index + 1))
    [ -f "$name" ] && [ -s "$name" ] && { [ "$follow" ] || [ ! -L "$name" ]; } || continue
    [ -r "$name" ] || { echo "Cannot read \${here%/}/\${name#./}." >&2; exit 1; }
    find_hasher
    case $name in
      *"$nl"* | *"$cr"* | *\\\\*) line=$($sum < "$name") && { is_ours "$line" || keep_copy "$name"; } || exit 1 ;;
      *) plain=$plain' "$''{'$index'}"' ;;
    esac
  done
  if [ "$plain" ]; then
    lines=$(eval "$sum $plain") || exit 1
    blanks=$IFS IFS=$nl; set -f; set -- $lines; set +f; IFS=$blanks
    for line do is_ours "$line" || keep_copy "./\${line#*./}" || exit 1; done
  fi
  note=$earlier
}
guarded() { action=$1 ours=$2 follow=$3; shift 3; [ "$ours" = any ] || guard "$ours" "$follow" "$@"; $action "$@"; }`;

/** Lines that enter each file's directory, make the copies, and run the shell function `action` on the files' names. */
export function guardedLines(
  files: readonly Guarded[],
  action: string,
  ifUnreachable = "exit 1",
  enter = 'cd "$here"',
): string[] {
  return [...groupBy(files, ({ path }) => posix.dirname(path))].flatMap(([directory, inside]) => [
    `here=${quote(directory)}; if ${enter}; then`,
    ...[...groupBy(inside, ({ ours, followed }) => `${ours === undefined} ${followed}`).values()].flatMap((group) => {
      const digests = new Map(group.map(({ path, ours }) => [path, ours]));
      return Array.from(batches(pathsOf(group)), (batch) => {
        const ours = group[0]?.ours ? [...new Set(batch.flatMap((path) => digests.get(path) ?? []))].join(" ") : "any";
        const names = words(batch.map((path) => `./${posix.basename(path)}`));
        return `guarded ${action} '${ours}' '${group[0]?.followed ? 1 : ""}' ${names}`;
      });
    }),
    `else ${ifUnreachable}; fi`,
  ]);
}

/** Takes the fields that `guard` prints. */
export function readBackups({ onBackup }: BackupOptions): (field: string) => void {
  let path = "";
  return (field) => {
    if (field.startsWith("B")) path = field.slice(1);
    else if (field.startsWith("C")) onBackup?.({ path, copy: field.slice(1) });
  };
}

export const explainBackupFailure = (error: unknown): unknown =>
  error instanceof ExitError && error.note === BACKUP_NOTE ? new BackupError(error.stderr) : error;

/** Does what `guard` does, for one file. */
export async function guardThroughSftp(sftp: Sftp, store: SftpStore, file: Guarded, { onBackup }: BackupOptions) {
  const { path, ours, followed } = file;
  if (!ours) return;
  try {
    const stats = await (followed ? sftp.stat(path) : sftp.lstat(path)).catch((error) => {
      if (!(error instanceof SftpError && error.code === NO_SUCH_FILE)) throw error;
    });
    if (!stats?.isFile() || stats.size === 0) return;
    const digest = await hashThroughSftp(sftp, path, stats.size);
    if (ours.includes(shortDigest(digest))) return;
    const directory = await store.make();
    if (!directory) throw new BackupError(`There is no place for a copy of ${path}.`);
    onBackup?.({ path, copy: await copyThroughSftp(sftp, await sftp.realpath(directory), path, stats.size, digest) });
  } catch (error) {
    throw error instanceof SftpError ? new BackupError(`Cannot copy ${path}. ${error.message}`) : error;
  }
}

async function copyThroughSftp(sftp: Sftp, store: string, path: string, size: number, digest: string): Promise<string> {
  const folder = childPath(store, `backups${path}`);
  const partial = childPath(folder, "partial");
  const numbered = (number: number) => childPath(folder, `copy-${number}`);
  const names = await sftp.list(folder).catch(ifRefused);
  const last = (names ?? []).reduce((most, name) => Math.max(most, Number(/^copy-(\d{1,9})$/.exec(name)?.[1] ?? 0)), 0);
  if (last > 0 && (await hashThroughSftp(sftp, numbered(last), size + 1)) === digest) return numbered(last);
  const folders = names ? [] : ancestors(partial).filter((above) => above.length > store.length);
  try {
    for (const above of folders) await sftp.mkdir(above, 0o700).catch(ifRefused);
    const copy = await sftp.open(partial, "w");
    try {
      let at = 0;
      for await (const chunk of readThroughSftp(sftp, path, size)) {
        await copy.write(chunk, at);
        at += chunk.length;
      }
    } finally {
      await copy.close();
    }
    await sftp.replace(partial, numbered(last + 1));
  } catch (error) {
    await sftp.uninterrupted.unlink(partial).catch(ifRefused);
    throw error;
  }
  if (last >= COPIES_KEPT) await sftp.unlink(numbered(last + 1 - COPIES_KEPT)).catch(ifRefused);
  return numbered(last + 1);
}
