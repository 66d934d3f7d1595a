import { limits } from "../limits";
import { nearest } from "../nearest";
import { formatPath, type Problem } from "../problem";
import type { BlockText, Cursor } from "./cursor";

// A template puts a value in as it is, so an indented placeholder under `key: |` indents only the value's first line.

export interface CutText extends Problem {
  /** The line that the rest of the text turned into a key, if it did. */
  strayKeyLine?: number;
}

interface Spill {
  block: BlockText;
  last: string;
  /** The blank and comment lines after the block, then the first line with content. */
  skipped: string[];
  next: string | undefined;
  nextLine: number;
}

const KEY = /^ *(?:- +)?["']?([\w.-]+)["']? *:(?: |$)/;
const indentOf = (line: string) => line.search(/[^ ]|$/);
const isComment = (line: string) => line.trimStart().startsWith("#");

function spillsOf({ text, blocks }: Cursor): Spill[] {
  const lines = blocks.length > 0 ? text.split("\n") : [];
  if (lines.at(-1) === "") lines.pop();
  return blocks
    .filter((block) => block.lineCount > 0)
    .map((block) => {
      let end = block.lastLine;
      while (/^\s*(?:#|$)/.test(lines[end] ?? "end")) end++;
      const last = lines[block.lastLine - 1] ?? "";
      return { block, last, skipped: lines.slice(block.lastLine, end), next: lines[end], nextLine: end + 1 };
    });
}

/** The line after the block is at the left margin, and is none of the format's own, even misspelt. */
function strays({ next, block }: Spill, rootKeys: ReadonlySet<string>): boolean {
  if (next === undefined || indentOf(next) > 0 || typeof block.path[0] !== "string") return false;
  const key = KEY.exec(next)?.[1];
  return (
    !(key && (rootKeys.has(key) || nearest(key, rootKeys))) && !/^(?:---|\.\.\.|- )/.test(next) && !/: +&/.test(next)
  );
}

function advice({ last }: Spill): string {
  const indent = `\${indent(${indentOf(last)}, script)}`;
  return `In the template, write \`${indent}\` in place of \`\${script}\`. Or, to keep any bytes exactly, write \`!!binary \${base64encode(script)}\` in place of the \`|\` and the placeholder.`;
}

function hintAmong(spills: readonly Spill[], line: number | undefined): string {
  const spill = spills.find(({ block, nextLine }) => block.lineCount === 1 && nextLine === line);
  return spill
    ? ` Or the line is part of an interpolated text, which is cut after line ${spill.block.lastLine}. ${advice(spill)}`
    : "";
}

/** What to add to a message about a line that comes right after a one-line text, or else "". */
export function interpolationHints(cursor: Cursor): (line: number) => string {
  let spills: Spill[] | undefined;
  return (line) => {
    spills ??= spillsOf(cursor);
    return hintAmong(spills, line);
  };
}

/** Replaces a syntax error by its real cause, where that is an interpolated text. */
export function explainSyntaxError(cursor: Cursor, rootKeys: ReadonlySet<string>, error: Problem): Problem {
  const spills = spillsOf(cursor);
  const spill = spills.find((spill) => {
    const { next = "", nextLine, block } = spill;
    if (/^ *\t/.test(next)) return false;
    if (nextLine === error.line && !KEY.test(next)) return !next.trimStart().startsWith("- ") || indentOf(next) === 0;
    return block.lineCount === 1 && (strays(spill, rootKeys) || /^ *[{[]$/.test(spill.last));
  });
  if (!spill) return { ...error, detail: error.detail + hintAmong(spills, error.line) };
  return {
    source: cursor.source,
    line: spill.nextLine,
    path: formatPath(spill.block.path),
    summary: "Only the first line of an interpolated text is indented",
    detail: `This line is indented less than the text that begins on line ${spill.block.headerLine + 1}, so it ends that text and is read as YAML, which it is not. ${advice(spill)}`,
  };
}

/** One-line texts whose other lines happen to be valid YAML: comments, or `key: value`. */
export function findCutTexts(cursor: Cursor, rootKeys: ReadonlySet<string>): CutText[] {
  const cut: CutText[] = [];
  for (const spill of spillsOf(cursor)) {
    if (spill.block.lineCount > 1) continue;
    const asKeys = strays(spill, rootKeys) && (spill.skipped.length === 0 || isComment(spill.last));
    if (!asKeys && !spillsComments(spill)) continue;
    cut.push({
      source: cursor.source,
      line:
        spill.block.lastLine +
        1 +
        Math.max(
          0,
          [...spill.skipped, "next"].findIndex((line) => line.trim() !== ""),
        ),
      path: formatPath(spill.block.path),
      strayKeyLine: asKeys ? spill.nextLine : undefined,
      summary: "A text is cut to its first line",
      detail: `Only line ${spill.block.lastLine} is indented, so the lines after it are read as ${asKeys ? "keys" : "comments"} of the YAML document and are left out of the text. ${advice(spill)}`,
    });
    if (cut.length === limits.reportedProblems) break;
  }
  return cut;
}

function spillsComments({ last, skipped }: Spill): boolean {
  if (!skipped.some((line) => line.startsWith("#"))) return false;
  if (last.trimStart().startsWith("#!")) return true;
  // A comment of the document's own sits above what it describes, or is YAML switched off. An interpolated one
  // follows the text at once, and leaves a blank line where the text's final newline meets the template's.
  const switchedOff = skipped.some((line) => /^#(?: {2,}| *- | *\w+:(?: |$))/.test(line));
  return !switchedOff && skipped[0]?.startsWith("#") === true && (isComment(last) || skipped.at(-1) === "");
}
