import { contentTypes, SCRIPT } from "../cloud-init/formats";
import { topLevelKeys } from "../cloud-init/known-keys";
import { type MimePart, readMime } from "../cloud-init/read-mime";
import { nearest } from "../nearest";
import type { Problem } from "../problem";
import { childOf, entriesOf, type YamlMap } from "../yaml/node";
import { checkPart } from "./check-part";
import { lineAt } from "./check-start";

/** Lines count in the whole message, except inside an encoded part. */
export function* checkMime(text: string, source: string): Generator<Problem> {
  const { parts, broken } = readMime(text);
  for (const { line, cause } of broken) {
    yield cause === "inside"
      ? {
          source,
          line,
          summary: "A MIME part contains the boundary",
          detail: "The part is cut at this line. Choose a boundary that no part contains.",
        }
      : {
          source,
          line,
          summary: "The MIME message has no parts",
          detail: "No line matches the boundary in its `Content-Type`, so nothing runs. Make the two agree.",
        };
  }
  const hasOwnHandler = parts.some(({ type }) => type === "text/part-handler");
  const budget = { spent: 0 };
  const scripts = new Map<string, number>();
  const keys = new Set<string>();
  for (const [index, part] of parts.entries()) {
    const { line, type, content, contentLine, filename } = part;
    if (!contentTypes.includes(type) && !hasOwnHandler) {
      const cure = `Use a type such as \`${nearest(type, contentTypes) ?? "text/cloud-config"}\`.`;
      yield { source, line, summary: "A MIME part has an unknown type", detail: `cloud-init skips the part. ${cure}` };
    }
    const nonAscii = content.search(/[^\0-\x7f]/);
    if (contentLine && nonAscii >= 0) {
      const detail =
        "cloud-init damages such characters, and may drop the part. Give it `Content-Transfer-Encoding: base64`, as `frostmoln_cloudinit_config` does.";
      yield {
        source,
        line: contentLine + lineAt(content, nonAscii) - 1,
        summary: "A MIME part has non-ASCII text that is not encoded",
        detail,
      };
    }
    if (type.startsWith(SCRIPT) && filename) {
      const earlier = scripts.get(`${type}/${filename}`);
      const detail = `It overwrites the script of the part on line ${earlier}, which never runs. Give each its own \`filename\`.`;
      if (earlier) yield { source, line, summary: "Two scripts have the same file name", detail };
      scripts.set(`${type}/${filename}`, line);
    }

    const relocate = (problem: Problem): Problem =>
      contentLine
        ? {
            ...problem,
            source,
            line: contentLine + (problem.line ?? 1) - 1,
            detail: shiftLines(problem.detail, contentLine - 1),
          }
        : problem;
    const checks = checkPart({ source: `decoded part ${index + 1} of ${source}`, type, content }, budget);
    let step = checks.next();
    for (; !step.done; step = checks.next()) yield relocate(step.value);
    if (step.value) for (const problem of replacedKeys(part, step.value, keys)) yield relocate(problem);
  }
}

const shiftLines = (detail: string, by: number) =>
  detail.replaceAll(/(?<=\bline )\d+/g, (line) => String(Number(line) + by));

function* replacedKeys({ headers }: MimePart, root: YamlMap, seen: Set<string>): Generator<Problem> {
  const merges =
    headers.has("merge-type") ||
    headers.has("x-merge-type") ||
    childOf(root, "merge_how") ||
    childOf(root, "merge_type");
  for (const [name, { key }] of entriesOf(root)) {
    if (seen.has(name) && !merges && topLevelKeys.has(name)) {
      const detail = `\`${name}\` replaces that of an earlier part whole. Give this part the \`merge_type\` \`list(append)+dict(no_replace,recurse_list)+str()\`, or build one document with \`frostmoln_cloudinit_config\`.`;
      yield { source: key.source, line: key.line, summary: "Two cloud-config parts set the same key", detail };
    }
    seen.add(name);
  }
}
