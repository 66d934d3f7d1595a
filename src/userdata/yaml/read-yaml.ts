import { UserDataError } from "../problem";
import type { AliasBudget, Reader } from "./anchors";
import { readBlock } from "./block";
import { atDocumentEnd, atMarker, type Dialect, lineEnd, peek, skipToToken, YamlError } from "./cursor";
import { type CutText, explainSyntaxError, findCutTexts, interpolationHints } from "./interpolation";
import type { YamlNode } from "./node";

export interface YamlOptions {
  source: string;
  dialect: Dialect;
  /** The format's top-level keys, which tell its lines from those of a script that spilled out of its block. */
  rootKeys: ReadonlySet<string>;
  budget?: AliasBudget;
}

export interface YamlDocument {
  root: YamlNode;
  /** Where a second document starts. It is not read. */
  secondDocumentLine?: number;
  cutTexts: CutText[];
  interpolationHint(line: number): string;
}

const FORBIDDEN = /[^\t\n -~\xa0-\ufffd]/;

/**
 * Reads YAML as the tools on the other side do. A YAML 1.2 library refuses documents that they accept (a quote that
 * closes at the left margin) and reads others differently (a `|` text with no final newline).
 */
export function readYaml(written: string, { source, dialect, rootKeys, budget }: YamlOptions): YamlDocument {
  const text = written.replace(/^\ufeff/, "").replaceAll(/\r\n?|\x85/g, "\n");
  const reader: Reader = {
    text,
    source,
    dialect,
    at: 0,
    line: 1,
    lineStart: 0,
    blocks: [],
    anchors: new Map(),
    budget: budget ?? { spent: 0 },
    path: [],
    size: 0,
    deepest: 0,
  };
  try {
    const document = readDocument(reader);
    return { ...document, cutTexts: findCutTexts(reader, rootKeys), interpolationHint: interpolationHints(reader) };
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const { line } = error;
    const detail = noBreakSpaceNote(text, line) + error.message;
    if (error.kind === "limit")
      throw new UserDataError([{ source, line, summary: "The YAML is past a limit", detail }], true);
    throw new UserDataError([explainSyntaxError(reader, rootKeys, { source, line, summary: "Invalid YAML", detail })]);
  }
}

/** Text pasted from a web page looks right and is not. The reader may stumble only on the line after. */
function noBreakSpaceNote(text: string, line: number): string {
  const lines = text.split("\n", line);
  const found = [line, line - 1].find((number) =>
    /^[ -]*(?:[\w-]+:)?\xa0/.test(lines[number - 1]?.slice(0, 200) ?? ""),
  );
  return found ? `A no-break space (U+00A0) stands on line ${found} where YAML needs a plain one: retype it. ` : "";
}

function readDocument(reader: Reader): Pick<YamlDocument, "root" | "secondDocumentLine"> {
  const forbidden = FORBIDDEN.exec(reader.text);
  if (forbidden) {
    const line = reader.text.slice(0, forbidden.index).split("\n").length;
    throw new YamlError(line, "The line has a control character. Remove it, or give such data as `!!binary`.");
  }
  for (skipToToken(reader); peek(reader) === "%"; skipToToken(reader)) reader.at = lineEnd(reader);
  const marked = atMarker(reader, "---");
  if (marked) reader.at += 3;
  const root = readBlock(reader, -1, marked);
  skipToToken(reader);
  if (!atDocumentEnd(reader)) {
    throw new YamlError(reader.line, "The line does not continue what the first line began. Indent the two alike.");
  }
  for (; atMarker(reader, "..."); skipToToken(reader)) reader.at += 3;
  return peek(reader) === "" ? { root } : { root, secondDocumentLine: reader.line };
}
