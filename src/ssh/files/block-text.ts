// Finding, writing and removing a marked block in a text. Files are handled as Latin-1, which keeps every other byte as it
// is, whatever the file's real encoding.
import { keyOf } from "./entry";

export interface Block {
  name: string;
  content: string;
  /** What opens a comment in the file's language, and what closes it if the end of the line does not. */
  comment: string;
  commentEnd?: string;
}

/** The file cannot be edited without a guess about which lines are ours. */
export class BlockError extends Error {}

export const describeBlock = (name: string, path: string): string => `the block "${name}" in ${path}`;

// Any comment mark matches, so that a block is still found after its mark was changed.
const MARKER =
  /^[ \t]*[!-~]{1,16}?[ \t]*(BEGIN|END)[ \t]+frostmoln[ \t]+block[ \t]+"([^"]+)"(?: \((new file|newline added \w{4})\))?(?:[ \t]*[!-/:-@[-`{-~]{1,8})?[ \t\r]*\n?$/i;
const BOM = "\xEF\xBB\xBF";

// A first marker may have a note of what else was done to make room for the block, so that its removal can undo that.
const NEW_FILE = "new file";
const newlineAddedTo = (text: string) => `newline added ${keyOf(text.slice(text.lastIndexOf("\n") + 1)).slice(0, 4)}`;

const asLatin1 = (text: string) => Buffer.from(text).toString("latin1");
const endOf = (line: string) => /\r?\n$/.exec(line.slice(-2))?.[0] ?? "";
const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const withUnixEnds = (text: string) => text.replace(/(?<!\r)\r+\n/g, "\n");

function parseMarker(line: string) {
  const [, word, name, note] = MARKER.exec(line) ?? [];
  return word && name ? { begins: word.toUpperCase() === "BEGIN", name, note } : undefined;
}

export const holdsMarker = (content: string): boolean => splitLines(bodyOf(content)).some(parseMarker);

/** The lines that a block's content stands for, in the form that `readBlock` gives. */
export function bodyOf(content: string): string {
  const text = asLatin1(content.replace(/^\uFEFF/, ""));
  return withUnixEnds(text === "" || text.endsWith("\n") ? text : `${text}\n`);
}

function parse(file: Buffer | undefined, name: string) {
  const text = file?.toString("latin1") ?? "";
  if (/^(\xFF\xFE|\xFE\xFF)/.test(text) || text.includes("\0")) {
    throw new BlockError("It is binary or UTF-16. A block needs a text file, such as one in UTF-8.");
  }
  if (!text.includes("\n") && /\r./s.test(text)) {
    throw new BlockError("Its lines end in a carriage return alone. Convert them to LF or CRLF.");
  }
  const bom = text.startsWith(BOM) ? BOM : "";
  const lines = splitLines(text.slice(bom.length));
  return { bom, lines, place: locate(lines, name) };
}

/** The indexes of the block's two markers. */
function locate(lines: string[], name: string): { first: number; last: number; note?: string } | undefined {
  const markers = lines.flatMap((line, index) => {
    const marker = parseMarker(line);
    return marker ? [{ ...marker, index }] : [];
  });
  const wanted = asLatin1(name);
  const own = markers.filter((marker) => marker.name === wanted);
  const [first, last] = own;
  if (!first) return undefined;
  const damaged = (what: string) =>
    new BlockError(
      `The markers of the block "${name}" are damaged: ${what}. That leaves open which lines are the block's. ` +
        "Edit the file so that it has one BEGIN and one END marker around them, or neither.",
    );
  if (own.length !== 2 || !first.begins || !last || last.begins) {
    const listed = own.slice(0, 6).map(({ begins, index }) => `${begins ? "BEGIN" : "END"} in line ${index + 1}`);
    throw damaged(`there is ${own.length === 1 ? "only " : ""}${listed.join(", ")}`);
  }
  const inside = markers.find(({ index }) => index > first.index && index < last.index);
  if (inside) throw damaged(`a marker of another block is between them, in line ${inside.index + 1}`);
  return { first: first.index, last: last.index, note: first.note };
}

/** The lines between the markers, with LF for line ends. Undefined if the file has no such block. */
export function readBlock(file: Buffer | undefined, name: string): string | undefined {
  const { lines, place } = parse(file, name);
  return place && withUnixEnds(lines.slice(place.first + 1, place.last).join(""));
}

function render({ name, content, comment, commentEnd }: Block, lineEnd: string, note: string | undefined): string {
  const marker = (word: string, remark?: string) =>
    asLatin1(
      [comment, word, `frostmoln block "${name}"`, remark && `(${remark})`, commentEnd].filter(Boolean).join(" "),
    );
  return `${marker("BEGIN", note)}\n${bodyOf(content)}${marker("END")}`.replaceAll("\n", lineEnd);
}

/** The file with the block where it was, or else at the end. */
export function withBlock(file: Buffer | undefined, block: Block): Buffer {
  const { bom, lines, place } = parse(file, block.name);
  if (place) {
    const { first, last, note } = place;
    const text = render(block, endOf(lines[first] ?? ""), note) + endOf(lines[last] ?? "");
    return Buffer.from(bom + lines.toSpliced(first, last - first + 1, text).join(""), "latin1");
  }
  const count = (lineEnd: string) => lines.filter((line) => endOf(line) === lineEnd).length;
  const lineEnd = count("\r\n") > count("\n") ? "\r\n" : "\n";
  const before = lines.join("");
  const lacksNewline = before !== "" && !before.endsWith("\n");
  const note = !file ? NEW_FILE : lacksNewline ? newlineAddedTo(before) : undefined;
  return Buffer.from(bom + before + (lacksNewline ? lineEnd : "") + render(block, lineEnd, note) + lineEnd, "latin1");
}

/** The file as it would be had the block never been added. Undefined if there would be no file. */
export function withoutBlock(file: Buffer | undefined, name: string): Buffer | undefined {
  const { bom, lines, place } = parse(file, name);
  if (!place) return file;
  const { first, last, note } = place;
  let before = lines.slice(0, first).join("");
  const after = lines.slice(last + 1);
  const [next] = after;
  const nextMarker = next === undefined ? undefined : parseMarker(next);
  if (note && next && nextMarker?.begins && !nextMarker.note) {
    // The next block needs the same room, so the note passes to it.
    after[0] = next.replace(/block[ \t]+"[^"]+"/i, (named) => `${named} (${note})`);
  } else if (next === undefined) {
    if (note === NEW_FILE && bom + before === "") return undefined;
    const unended = before.slice(0, -endOf(lines[first] ?? "").length);
    if (note === newlineAddedTo(unended)) before = unended;
  }
  return Buffer.from(bom + before + after.join(""), "latin1");
}
