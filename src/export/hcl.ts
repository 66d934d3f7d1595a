// Writes HCL in the layout of `terraform fmt`.

import type { Argument, Expression, Reference } from "./expression";
import { escaped, escapedBeforeInterpolation, heredocLines, keyText, quoted } from "./quote";

const LONGEST_INLINE_LIST = 80;

const indented = (text: string) => text.replace(/^(?=.)/gm, "  ");
const isMultiline = (text: string) => text.includes("\n");
const referenceText = ({ to, attribute }: Reference) => (attribute ? `${to.address}.${attribute}` : to.address);

function expressionText(value: Expression): string {
  if (typeof value === "string") return quoted(value);
  if (typeof value !== "object" || value === null) return String(value);
  switch (value.kind) {
    case "reference":
      return referenceText(value);
    case "keyword":
      return value.text;
    case "call":
      return `${value.name}(${expressionText(value.argument)})`;
    case "template":
      return `"${value.parts.map((part, index) => partText(part, index === value.parts.length - 1)).join("")}"`;
    case "object":
      return value.entries.length === 0 ? "{}" : `{\n${indented(argumentLines(value.entries))}\n}`;
    case "list": {
      const items = value.items.map(expressionText);
      if (!value.isOrdered) items.sort();
      const inline = `[${items.join(", ")}]`;
      const fits = !isMultiline(inline) && (items.length < 2 || inline.length <= LONGEST_INLINE_LIST);
      return fits ? inline : `[\n${indented(items.map((item) => `${item},`).join("\n"))}\n]`;
    }
  }
}

function partText(part: string | Reference, isLast: boolean): string {
  if (typeof part !== "string") return `\${${referenceText(part)}}`;
  return isLast ? escaped(part) : escapedBeforeInterpolation(part);
}

/** Terraform counts columns in graphemes. */
const widthOf = (text: string) =>
  /^[ -~]*$/.test(text) ? text.length : [...new Intl.Segmenter().segment(text)].length;

type Line = readonly [key: string, value: string];

/** The equals signs of neighbouring lines are aligned. A value of several lines ends such a run. */
function aligned(lines: readonly Line[]): string {
  const runs: Line[][] = [[]];
  for (const line of lines) {
    if (isMultiline(line[1])) runs.push([line], []);
    else runs.at(-1)?.push(line);
  }
  const texts = runs.flatMap((run) => {
    const width = run.reduce((widest, [key]) => Math.max(widest, widthOf(key)), 0);
    return run.map(([key, value]) => `${key}${" ".repeat(width - widthOf(key))} = ${value}`);
  });
  return texts.join("\n");
}

export const argumentLines = (entries: readonly Argument[]): string =>
  aligned(entries.map(([key, value]) => [keyText(key), expressionText(value)]));

/** A block's short arguments as one paragraph, and then each long one as its own. */
export function paragraphsOf(entries: readonly Argument[]): string[] {
  const lines = entries.map(([key, value]): Line => {
    const heredoc = typeof value === "string" && heredocLines(value);
    return [key, heredoc ? `<<-EOT\n${indented(heredoc.join("\n"))}\nEOT` : expressionText(value)];
  });
  const long = lines.filter(([, value]) => isMultiline(value));
  return [aligned(lines.filter((line) => !long.includes(line))), ...long.map((line) => aligned([line]))];
}

export function blockText(header: string, ...paragraphs: readonly string[]): string {
  const body = paragraphs.filter(Boolean).join("\n\n");
  return body ? `${header} {\n${indented(body)}\n}` : `${header} {}`;
}
