// Before a resource changes anything, it writes a record to the host's store. So the next run learns of the change even if
// Terraform was killed before it stored its state, and each resource can see which paths the others hold.
import * as v from "valibot";
import { quote } from "../commands/quoting";
import { childPath, type Entry, isDirectory, keyOf } from "./entry";
import { readThroughSftp } from "./hasher";
import { MARK_PREFIX } from "./marks";
import { unpackEntries } from "./packed-entries";
import { ifRefused, inParallel, type Sftp } from "./sftp";
import { FIND_STORE, openStore } from "./store";

/** A record is the file `record.ROOT.SOURCE.HOLDER.SERIAL`. */
export interface RecordName {
  /** The key of the path where the source landed. */
  root: string;
  /** The key of a tree's `source`, since several trees may share a root. Otherwise a word, such as `SINGLE_FILE`. */
  source: string;
  /** The ID of the resource. */
  holder: string;
  /** Higher than that of every earlier record with one of the same paths. */
  serial: number;
}

export type RecordPlace = Pick<RecordName, "root" | "source">;

export interface RecordBody {
  entries: readonly Entry[];
  /** The name of the write's staging directories. */
  stage?: string;
  /** The files are to outlive their resource, so no other resource inherits the duty to remove them. */
  kept?: boolean;
}

export type HostRecord = RecordName & RecordBody & { name: string };

/** The names in the store that a query matched, with the text of the records among them. */
export type StoredFiles = Map<string, string | undefined>;

export const SINGLE_FILE = "file";
export const SINGLE_DIRECTORY = "directory";
export const RECORD_PREFIX = "record.";
const MAX_RECORD_BYTES = 64 * 2 ** 20;

export const formatName = ({ root, source, holder, serial }: RecordName): string =>
  RECORD_PREFIX + [root, source, holder, serial].join(".");

export function parseName(name: string | undefined): RecordName | undefined {
  const [, root, source, holder, serial] = /^record\.(\w+)\.(\w+)\.(\w+)\.([1-9]\d{0,13})$/.exec(name ?? "") ?? [];
  return root && source && holder ? { root, source, holder, serial: Number(serial) } : undefined;
}

const Body = v.object({
  entries: v.string(),
  stage: v.optional(v.pipe(v.string(), v.regex(/^\.frostmoln-[0-9a-f]+$/))),
  kept: v.optional(v.boolean()),
});

/** A record that was cut short lists nothing, which is true: its write never began. */
function parseBody(text: string | undefined): RecordBody {
  try {
    const body = v.parse(Body, JSON.parse(text ?? ""));
    return { ...body, entries: unpackEntries(body.entries) };
  } catch {
    return { entries: [] };
  }
}

/** From the oldest to the newest. */
export const parseRecords = (stored: StoredFiles): HostRecord[] =>
  [...stored]
    .flatMap(([name, text]) => {
      const parts = parseName(name);
      return parts ? [{ name, ...parts, ...parseBody(text) }] : [];
    })
    .sort((a, b) => a.serial - b.serial);

export interface RecordQuery {
  holder: string;
  /** The resource's entries. Every record that may share a file with them matches. */
  entries: readonly Entry[];
  /** A record that need not be read, since state says the same. */
  known?: string;
  /** Whether to list the marks too. */
  marks?: boolean;
  /** Whether every record matches. It needs a shell. */
  all?: boolean;
}

/** A tree may hold the file of any other resource, but a single file only concerns the records of paths above it. */
function scopeOf({ entries }: RecordQuery) {
  const own = entries.filter(({ kind }) => kind !== "parent");
  const isTree = own.length > 1 || own[0]?.kind === "directory";
  const roots = isTree ? entries.filter(isDirectory) : entries;
  return { isTree, roots: new Set(["/", ...roots.map(({ path }) => path)].map(keyOf)) };
}

/** Lines that print a field N with each matching name, and then one field J with the records' lines. */
export function readRecordLines(query: RecordQuery): string[] {
  const { isTree, roots } = scopeOf(query);
  const patterns = [
    query.all ? "*" : `*.${query.holder}.*`,
    ...(isTree ? [`*.${SINGLE_FILE}.*`] : []),
    ...[...roots].map((key) => `*.${key}.*`),
  ];
  return [
    FIND_STORE,
    "set --",
    `for file in "$store"/${RECORD_PREFIX}* ${query.marks ? `"$store"/${MARK_PREFIX}*` : ""}; do`,
    '  [ "$store" ] && [ -f "$file" ] || continue',
    `  case \${file##*/} in ${quote(query.known ?? "")} | ${MARK_PREFIX}*) ;;`,
    `    ${patterns.join("|")}) set -- "$@" "$file" ;; *) continue ;;`,
    "  esac",
    `  printf 'N%s\\0' "\${file##*/}"`,
    "done",
    `[ $# = 0 ] || { printf J; cat "$@" 2>/dev/null; printf '\\0'; }`,
  ];
}

/** The path by which SFTP looks for the store. */
export const storeHint = (entries: readonly Entry[]): string =>
  entries.findLast(({ kind }) => kind === "parent")?.path ?? "/";

export async function readRecordsThroughSftp(sftp: Sftp, query: RecordQuery): Promise<StoredFiles> {
  const { isTree, roots } = scopeOf(query);
  const { path: directory = "", names } = await openStore(sftp, storeHint(query.entries));
  const stored: StoredFiles = new Map();
  await inParallel(names, async (name) => {
    const parts = parseName(name);
    if (name === query.known || (query.marks && name.startsWith(MARK_PREFIX))) return void stored.set(name, undefined);
    if (!parts) return;
    if (parts.holder !== query.holder && !roots.has(parts.root) && !(isTree && parts.source === SINGLE_FILE)) return;
    const text = await readText(sftp, childPath(directory, name)).catch(ifRefused);
    if (text !== undefined) stored.set(name, text.slice(name.length + 2));
  });
  return stored;
}

async function readText(sftp: Sftp, path: string): Promise<string> {
  const chunks: Buffer[] = [];
  const { size } = await sftp.stat(path);
  for await (const chunk of readThroughSftp(sftp, path, Math.min(size, MAX_RECORD_BYTES))) chunks.push(chunk);
  return String(Buffer.concat(chunks));
}
