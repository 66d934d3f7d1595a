import { atDocumentEnd, type Cursor, column, isBlank, passNewline, peek, skipSpaces, take, YamlError } from "./cursor";

const fold = (breaks: number) => (breaks === 1 ? " " : "\n".repeat(breaks - 1));

/** Reads unquoted text. It goes on over lines indented more than `parent`, or over any line inside brackets. */
export function readPlainScalar(cursor: Cursor, parent: number, inBrackets: boolean): string {
  let value = "";
  let gap = "";
  let { at, line, lineStart } = cursor;
  for (;;) {
    const start = cursor.at;
    while (!endsWord(cursor, inBrackets)) cursor.at++;
    if (cursor.at === start) break;
    value += gap + cursor.text.slice(start, cursor.at);
    ({ at, line, lineStart } = cursor);
    for (skipSpaces(cursor); peek(cursor) === "\n"; skipSpaces(cursor)) passNewline(cursor);
    if (peek(cursor) === "#" || atDocumentEnd(cursor)) break;
    if (cursor.line === line) gap = cursor.text.slice(at, cursor.at);
    else if (inBrackets || (column(cursor) > parent && !tabWithin(cursor, parent + 1))) gap = fold(cursor.line - line);
    else break;
  }
  cursor.at = at;
  cursor.line = line;
  cursor.lineStart = lineStart;
  return value;
}

const tabWithin = ({ text, lineStart }: Cursor, columns: number) =>
  text.slice(lineStart, lineStart + columns).includes("\t");

function endsWord(cursor: Cursor, inBrackets: boolean): boolean {
  const char = peek(cursor);
  if (char !== ":") return isBlank(char) || (inBrackets && ",?[]{}".includes(char));
  const next = peek(cursor, 1);
  return isBlank(next) || (inBrackets && cursor.dialect === "python" && ",[]{}".includes(next));
}

const SINGLE_QUOTED_WORD = /[^' \t\n]+/y;
const DOUBLE_QUOTED_WORD = /[^"\\ \t\n]+/y;
const WHITESPACE = /[ \t]+/y;

/** Reads quoted text. Unlike in YAML 1.2, its later lines need no indentation. */
export function readQuotedScalar(cursor: Cursor): string {
  const { line } = cursor;
  const quote = peek(cursor);
  let value = "";
  cursor.at++;
  for (;;) {
    if (atDocumentEnd(cursor)) throw new YamlError(line, "A quote opens here and never closes. Add the closing quote.");
    value += take(cursor, quote === "'" ? SINGLE_QUOTED_WORD : DOUBLE_QUOTED_WORD);
    const char = peek(cursor);
    if (char === quote) {
      cursor.at++;
      if (quote === '"' || peek(cursor) !== "'") return value;
      value += "'";
      cursor.at++;
    } else if (char === "\\") {
      cursor.at++;
      value += peek(cursor) === "\n" ? "\n".repeat(passBreaks(cursor) - 1) : readEscape(cursor);
    } else {
      const spaces = take(cursor, WHITESPACE);
      value += peek(cursor) === "\n" ? fold(passBreaks(cursor)) : spaces;
    }
  }
}

function passBreaks(cursor: Cursor): number {
  const { line } = cursor;
  while (peek(cursor) === "\n") {
    passNewline(cursor);
    take(cursor, WHITESPACE);
  }
  return cursor.line - line;
}

const ESCAPE_LETTERS = '0abt\tnvfre "\\N_LP';
const ESCAPED = '\0\x07\b\t\t\n\v\f\r\x1b "\\\x85\xa0\u2028\u2029';
const HEX_ESCAPE = /x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y;

function readEscape(cursor: Cursor): string {
  const hex = take(cursor, HEX_ESCAPE);
  if (hex) {
    const code = Number.parseInt(hex.slice(1), 16);
    const refusedHalf = cursor.dialect === "go" && code >= 0xd800 && code <= 0xdfff;
    if (code <= 0x10ffff && !refusedHalf) return String.fromCodePoint(code);
    throw new YamlError(cursor.line, "An escape names no Unicode character. Write the character itself.");
  }
  const letter = peek(cursor);
  cursor.at++;
  if (letter === (cursor.dialect === "go" ? "'" : "/")) return letter;
  const escaped = ESCAPED.charAt(ESCAPE_LETTERS.indexOf(letter));
  if (letter && escaped) return escaped;
  throw new YamlError(
    cursor.line,
    "A backslash in double quotes starts an unknown escape. Double the backslash, or use single quotes.",
  );
}
