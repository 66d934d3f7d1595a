/** Where a `|` or `>` text lies. */
export interface BlockText {
  headerLine: number;
  /** Keys and list indexes from the root. */
  path: readonly (string | number)[];
  /** Its lines that are not blank. */
  lineCount: number;
  lastLine: number;
}

/** Go's reader serves the Ignition transpilers, Python's serves cloud-init. Both read YAML 1.1. */
export type Dialect = "go" | "python";

export interface Cursor {
  readonly text: string;
  readonly source: string;
  readonly dialect: Dialect;
  at: number;
  line: number;
  lineStart: number;
  /** Every `|` and `>` text so far, to explain one that ended too early. */
  readonly blocks: BlockText[];
}

export class YamlError extends Error {
  constructor(
    readonly line: number,
    message: string,
    readonly kind: "syntax" | "limit" = "syntax",
  ) {
    super(message);
  }
}

export const TAB_ADVICE = "A tab is used where YAML allows only spaces. Replace it with spaces.";

export const peek = (cursor: Cursor, ahead = 0): string => cursor.text.charAt(cursor.at + ahead);

export const column = (cursor: Cursor): number => cursor.at - cursor.lineStart;

/** The end of the text counts as blank. */
export const isBlank = (char: string): boolean => char === " " || char === "\n" || char === "\t" || char === "";

export const atIndicator = (cursor: Cursor, char: string): boolean => peek(cursor) === char && isBlank(peek(cursor, 1));

export const atMarker = (cursor: Cursor, marker: "---" | "..."): boolean =>
  cursor.at === cursor.lineStart && cursor.text.startsWith(marker, cursor.at) && isBlank(peek(cursor, 3));

export const atDocumentEnd = (cursor: Cursor): boolean =>
  cursor.at >= cursor.text.length || atMarker(cursor, "---") || atMarker(cursor, "...");

/** Only spaces lie between the start of the line and the cursor. */
export function startsLine({ text, at, lineStart }: Cursor): boolean {
  let before = at;
  while (before > lineStart && text[before - 1] === " ") before--;
  return before === lineStart;
}

export function lineEnd({ text, at }: Cursor): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

export function passNewline(cursor: Cursor): void {
  cursor.lineStart = ++cursor.at;
  cursor.line++;
}

export function skipSpaces(cursor: Cursor): void {
  for (let char = peek(cursor); char === " " || char === "\t"; char = peek(cursor)) {
    if (char === "\t" && cursor.dialect === "python") throw new YamlError(cursor.line, TAB_ADVICE);
    cursor.at++;
  }
}

/** Moves past spaces, comments and line breaks. Outside brackets, the next token may not be indented with a tab. */
export function skipToToken(cursor: Cursor, inBrackets = false): void {
  const { at } = cursor;
  for (;;) {
    skipSpaces(cursor);
    if (peek(cursor) === "#") cursor.at = lineEnd(cursor);
    if (peek(cursor) !== "\n") break;
    passNewline(cursor);
  }
  if (!inBrackets && cursor.lineStart >= at && peek(cursor) !== "" && !startsLine(cursor)) {
    throw new YamlError(cursor.line, TAB_ADVICE);
  }
}

/** Consumes what a sticky pattern matches at the cursor. */
export function take(cursor: Cursor, pattern: RegExp): string {
  pattern.lastIndex = cursor.at;
  if (!pattern.test(cursor.text)) return "";
  const taken = cursor.text.slice(cursor.at, pattern.lastIndex);
  cursor.at = pattern.lastIndex;
  return taken;
}
