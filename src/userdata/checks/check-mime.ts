import { type MimePart, readMime } from "../cloud-init/read-mime";
import type { Problem } from "../problem";
import { checkParts } from "./check-parts";
import { lineAt } from "./check-start";

const BROKEN = {
  inside: {
    summary: "A MIME part contains the boundary",
    detail: "The part is cut at this line. Choose a boundary that no part contains.",
  },
  missing: {
    summary: "The MIME message has no parts",
    detail: "No line matches the boundary in its `Content-Type`, so nothing runs. Make the two agree.",
  },
};

export function* checkMime(text: string, source: string, hasSshKeys?: boolean): Generator<Problem> {
  const { parts, broken } = readMime(text);
  for (const { line, cause } of broken) yield { source, line, ...BROKEN[cause] };
  for (const { content, contentLine } of parts) {
    const nonAscii = content.search(/[^\0-\x7f]/);
    if (!contentLine || nonAscii < 0) continue;
    const line = contentLine + lineAt(content, nonAscii) - 1;
    const detail =
      "cloud-init damages such characters, and may drop the part. Give it `Content-Transfer-Encoding: base64`, as `frostmoln_cloudinit_config` does.";
    yield { source, line, summary: "A MIME part has non-ASCII text that is not encoded", detail };
  }
  for (const problem of checkParts(
    parts.map((part, index) => ({ ...part, index, source: String(index) })),
    hasSshKeys,
  )) {
    const part = parts[Number(problem.source)];
    if (part) yield placeInMessage(problem, part, source);
  }
}

/** Lines count in the whole message, except inside an encoded part. */
function placeInMessage(problem: Problem, { line, contentLine }: MimePart, source: string): Problem {
  if (!problem.line) return { ...problem, source, line };
  if (!contentLine) return { ...problem, source: `the decoded part that starts on line ${line} of ${source}` };
  const shift = (inPart: number) => inPart + contentLine - 1;
  const detail = problem.detail.replaceAll(/(?<=\bline )\d+/g, (inPart) => String(shift(Number(inPart))));
  return { ...problem, source, line: shift(problem.line), detail };
}
