// What an export says at its end.

import type { Gap, TenantObject } from "../engine";
import { groupBy } from "../runtime/group-by";
import { counted, type ProjectFile } from "./project";
import type { ResourceBlock } from "./resource-block";

export interface Export {
  readonly files: readonly ProjectFile[];
  readonly blocks: readonly ResourceBlock[];
  /** On purpose, each with the reason. */
  readonly leftOut: readonly Remark[];
  /** These should be in it, and no configuration for them would import cleanly. */
  readonly unfit: readonly Remark[];
  /** Among the types that were asked for. */
  readonly gaps: readonly Gap[];
  /** Among the types that were only read to judge or to name the others. */
  readonly sideGaps: readonly Gap[];
}

export type Remark = readonly [object: TenantObject, text: string];

export const isWhole = ({ gaps, unfit }: Export): boolean => gaps.length === 0 && unfit.length === 0;

const MOST_NAMED = 3;

function firstFew(all: readonly string[], separator: string): string {
  const items = [...new Set(all)];
  const rest = items.length - MOST_NAMED;
  return items.toSorted().slice(0, MOST_NAMED).join(separator) + (rest > 0 ? `${separator}and ${rest} more` : "");
}

/** An object without a name goes by its parent's. */
export const nameOf = ({ name, parent, importId }: TenantObject) =>
  name === null && parent?.name ? `of ${JSON.stringify(parent.name)}` : JSON.stringify(name ?? importId);

/** One line for all objects of a type that have the same remark. */
function remarkLines(remarks: readonly Remark[]): string[] {
  return [...groupBy(remarks, ([{ type }]) => type.name)]
    .flatMap(([typeName, ofType]) =>
      [...groupBy(ofType, ([, text]) => text)].map(
        ([text, same]) =>
          `${typeName} ${firstFew(
            same.map(([object]) => nameOf(object)),
            ", ",
          )}: ${text}`,
      ),
    )
    .sort();
}

const gapLines = (gaps: readonly Gap[]) =>
  [...groupBy(gaps, ({ typeName }) => typeName)]
    .map(
      ([typeName, same]) =>
        `${typeName}: ${firstFew(
          same.map(({ message }) => message.replace(/\s+/g, " ")),
          "\n    ",
        )}`,
    )
    .sort();

const section = (title: string, lines: readonly string[]) =>
  lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)].join("\n")] : [];

export const missingText = ({ gaps, unfit }: Export): string[] =>
  section("The export is NOT WHOLE. This is missing:", [...gapLines(gaps), ...remarkLines(unfit)]);

export function reportText(result: Export, directory: string): string {
  const { files, blocks, leftOut, sideGaps } = result;
  const width = Math.max(...files.map(({ name }) => name.length));
  const notShown = blocks.flatMap(({ object, rules }): Remark[] => (rules.notShown ? [[object, rules.notShown]] : []));
  const variables = new Set(blocks.flatMap((block) => block.variables.filter(({ fallback }) => !fallback)));
  const next = blocks.length > 0 ? [`Next, in ${directory}: terraform init, terraform plan and terraform apply.`] : [];
  return [
    ...section(
      `Wrote ${counted(blocks.length, "resource")} to ${directory}:`,
      files.map(({ name, contents }) => `${name.padEnd(width)}  ${contents}`),
    ),
    ...section("Left out:", remarkLines(leftOut)),
    ...section("The API does not show:", remarkLines(notShown)),
    ...section(
      "Variables that the import does not need, and a copy does:",
      [...variables].map(({ name }) => name).sort(),
    ),
    ...section("The plan will warn:", [...new Set(blocks.flatMap(({ object }) => object.warnings))].sort()),
    ...section(
      "These could not be read, so the files may have literal IDs, or objects that the platform made for them:",
      gapLines(sideGaps),
    ),
    ...(isWhole(result) ? next : missingText(result)),
  ].join("\n\n");
}
