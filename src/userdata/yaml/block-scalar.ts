import {
  type BlockText,
  type Cursor,
  column,
  lineEnd,
  passNewline,
  peek,
  skipSpaces,
  TAB_ADVICE,
  take,
  YamlError,
} from "./cursor";

const HEADER = /[|>](?:[+-][1-9]?|[1-9][+-]?)?/y;

/** Reads a `|` or `>` text whose owner is indented by `parent`, and stops at the start of the line after it. */
export function readBlockScalar(cursor: Cursor, parent: number, path: BlockText["path"]): string {
  const block = { headerLine: cursor.line, path: [...path], lineCount: 0, lastLine: cursor.line };
  const header = readHeader(cursor);
  const stated = /\d/.exec(header);
  let indent = stated ? Math.max(parent, 0) + Number(stated[0]) : undefined;
  let deepestBlank = 0;
  let value = "";
  let blankLines = "";
  let lineBreak = "";
  let foldable = false;
  for (;;) {
    while (peek(cursor) === " " && column(cursor) < (indent ?? Infinity)) cursor.at++;
    const char = peek(cursor);
    if (char === "\n") {
      deepestBlank = Math.max(deepestBlank, column(cursor));
      blankLines += "\n";
      passNewline(cursor);
      continue;
    }
    if (char === "\t" && cursor.dialect === "go" && column(cursor) < (indent ?? Infinity)) {
      throw new YamlError(cursor.line, TAB_ADVICE);
    }
    indent ??= Math.max(column(cursor), deepestBlank, parent + 1, 1);
    if (char === "" || column(cursor) < indent) break;

    const flush = char !== " " && char !== "\t";
    if (header.startsWith(">") && foldable && flush) value += blankLines || " ";
    else value += lineBreak + blankLines;
    const text = cursor.text.slice(cursor.at, lineEnd(cursor));
    value += text;
    cursor.at += text.length;
    if (text.trim() !== "") {
      block.lineCount++;
      block.lastLine = cursor.line;
    }
    foldable = flush;
    blankLines = "";
    lineBreak = peek(cursor);
    if (lineBreak) passNewline(cursor);
  }
  cursor.blocks.push(block);
  if (header.includes("-")) return value;
  return value + lineBreak + (header.includes("+") ? blankLines : "");
}

function readHeader(cursor: Cursor): string {
  const header = take(cursor, HEADER);
  skipSpaces(cursor);
  if (peek(cursor) === "#") cursor.at = lineEnd(cursor);
  if (peek(cursor) === "\n") passNewline(cursor);
  else if (peek(cursor) !== "") {
    throw new YamlError(
      cursor.line,
      "Text follows `|` or `>` on the same line. Move it to the next line, or quote it.",
    );
  }
  return header;
}
