// Unified diffs of the host's files against ours, for a plan.
import { isUtf8 } from "node:buffer";
import type { Host } from "../host";
import type { Placed } from "./destination";
import { readStart } from "./download";
import type { Access, Entry } from "./entry";
import { inspect } from "./inspect";
import { type Holder, ownershipOf, queryFor } from "./ownership";
import { inParallel } from "./sftp";
import { hashItems, type Item, readItem } from "./source";

const MAX_FILE_KIB = 256;
const MAX_DIFF_KIB = 32;
const MAX_FILES = 20;
const READS_AT_ONCE = 5;
/** The time that a diff takes grows with the square of this. */
const MAX_CHANGED_LINES = 2_000;

/** A file's text, or why it is not shown. */
export type Text = { text: string } | { withheld: string };

const TOO_LARGE = { withheld: `it is over ${MAX_FILE_KIB} KiB` };

export function textOf(bytes: Buffer): Text {
  if (bytes.length > MAX_FILE_KIB * 1024) return TOO_LARGE;
  return isUtf8(bytes) && !bytes.includes(0) ? { text: bytes.toString() } : { withheld: "it is binary, or not UTF-8" };
}

/** Makes a carriage return visible, and keeps the host's escape sequences away from the terminal. */
const printable = (text: string) =>
  text.replace(/[^\P{Cc}\n\t]|\uFEFF/gu, (character) =>
    character === "\r" ? "\\r" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Empty if the two are the same. */
export async function unifiedDiff(path: string, theirs: Text, ours: Text): Promise<string> {
  const notShown = (why: string) => printable(`${path} is not shown: ${why}.\n`);
  if ("withheld" in ours) return notShown(ours.withheld);
  if ("withheld" in theirs) return notShown(`on the host ${theirs.withheld}`);
  if (theirs.text === ours.text) return "";
  const { createTwoFilesPatch, OMIT_HEADERS } = await import("diff");
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES, headerOptions: OMIT_HEADERS };
  const hunks = createTwoFilesPatch("", "", theirs.text, ours.text, undefined, undefined, options);
  if (hunks === undefined) return notShown(`more than ${MAX_CHANGED_LINES} lines differ`);
  return printable(`--- ${path} (on the host)\n+++ ${path} (after the apply)\n${hunks}`);
}

export function bounded(diff: string): string {
  const bytes = Buffer.from(diff);
  if (bytes.length <= MAX_DIFF_KIB * 1024) return diff;
  const start = bytes.toString("utf8", 0, bytes.lastIndexOf("\n", MAX_DIFF_KIB * 1024 - 1) + 1);
  return `${start}The rest is not shown: the diff is over ${MAX_DIFF_KIB} KiB.\n`;
}

interface Reader extends Access {
  holder: Holder;
  previous: readonly Entry[];
}

/** Looks at the entries, and gives the function that reads the host's text for one of them. */
async function lookAt(host: Host, entries: readonly Entry[], { sudo, followLinks, holder, previous }: Reader) {
  const found = await inspect(
    host,
    entries,
    { sudo, followLinks, detailed: true, records: queryFor(holder, previous, entries) },
    () => true,
  );
  const { unfinished, heldByOther, entries: held } = ownershipOf(holder, previous, found.stored);
  async function read(entry: Entry): Promise<Text> {
    const { kind, digest, details } = found(entry);
    if (kind !== "file") return { text: "" };
    // What was left by a write that this resource's state does not describe may be a content_wo.
    if (unfinished || heldByOther(entry)) return { withheld: "it may hold the secret of another write" };
    // So may a private file that this resource has never written. Not every secret has a record that we can read.
    const isPrivate = ((details?.mode ?? 0) & 0o044) === 0;
    if (isPrivate && !held.has(entry.path))
      return { withheld: "it is private to its owner, and was not written by this resource" };
    if (!digest) return { withheld: "the login may not read it" };
    return textOf(await readStart(host, entry.path, sudo, MAX_FILE_KIB * 1024 + 1));
  }
  return { found, read };
}

/** The host's text of each file among the entries. */
export async function readTexts(host: Host, entries: readonly Entry[], options: Reader): Promise<Text[]> {
  const { read } = await lookAt(host, entries, options);
  return Promise.all(entries.filter(({ kind }) => kind === "file").map(read));
}

/** With `showsNew`, it covers the files that the host does not have yet. */
export async function diffAgainstHost(
  host: Host,
  { items }: Placed,
  options: Reader & { showsNew: boolean },
): Promise<string> {
  const { found, read } = await lookAt(host, items, options);
  const isShown = (item: Item) => found(item).kind === "file" || (options.showsNew && found(item).kind === "missing");
  const files = items.filter((item) => item.kind === "file" && isShown(item));
  await hashItems(files, host.options.signal);
  const differing = files.filter((item) => item.digest !== found(item).digest);
  const diffs: string[] = [];
  const compare = async ([index, item]: [number, Item]) => {
    const ours = item.size > MAX_FILE_KIB * 1024 ? TOO_LARGE : textOf(Buffer.concat([...readItem(item)]));
    diffs[index] = await unifiedDiff(item.path, "text" in ours ? await read(item) : ours, ours);
  };
  await inParallel(differing.slice(0, MAX_FILES).entries(), compare, READS_AT_ONCE);
  const more = differing.length - MAX_FILES;
  return bounded(diffs.join("")) + (more > 0 ? `The rest is not shown: ${differing.length} files differ.\n` : "");
}
