// The files of an exported project.

import type { Catalog } from "./catalog";
import { sortedBy } from "./collections";
import { type Argument, keyword, listOf, objectOf, referenceTo } from "./expression";
import { argumentLines, blockText, paragraphsOf } from "./hcl";
import type { DataBlock } from "./lookups";
import type { ResourceBlock } from "./resource-block";
import { variableText } from "./variables";

export interface ProjectFile {
  readonly name: string;
  readonly text: string;
  /** Such as "3 resources". */
  readonly contents: string;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const IMPORTS_NOTE = "# Delete this file once it has been applied. Without it, the project builds a copy.";

/** `source` is the provider's address. */
export function projectFiles(
  unsorted: readonly ResourceBlock[],
  { serviceOf }: Catalog,
  source: string,
): ProjectFile[] {
  const typeNames = [...serviceOf.keys()];
  const position = ({ object }: ResourceBlock) => typeNames.indexOf(object.type.name);
  const blocks = sortedBy(
    sortedBy(unsorted, ({ label }) => label),
    position,
  );
  const file = (name: string, texts: readonly string[], contents: string): ProjectFile => ({
    name: `${name}.tf`,
    text: `${texts.join("\n\n")}\n`,
    contents,
  });

  const written = new Set<DataBlock>();
  const serviceFiles = [...new Set(serviceOf.values())].flatMap((service) => {
    const own = blocks.filter(({ object }) => serviceOf.get(object.type.name) === service);
    // A data source stands in the first file that uses it.
    const lookups = [...new Set(own.flatMap((block) => [...block.lookups]))].filter((one) => !written.has(one));
    for (const lookup of lookups) written.add(lookup);
    const texts = [...lookups.map(dataText).sort(), ...own.map(resourceText)];
    return own.length > 0 ? file(service, texts, counted(own.length, "resource")) : [];
  });

  const variables = [...new Set(blocks.flatMap((block) => block.variables))].map(variableText).sort();
  return [
    ...serviceFiles,
    file("imports", [IMPORTS_NOTE, ...blocks.map(importText)], counted(blocks.length, "import block")),
    ...(variables.length > 0 ? [file("variables", variables, counted(variables.length, "variable"))] : []),
    file("versions", versionsTexts(source), "the provider"),
  ];
}

function resourceText({ object, label, expressions, dependsOn, ignored }: ResourceBlock): string {
  const { declaration, resource } = object.type;
  const inOrder = new Set([...declaration.identity, "name", ...Object.keys(resource.attributes)]);
  const names = [...inOrder].filter((name) => expressions.has(name));
  const order = [...dependsOn].map((block) => referenceTo(block));
  const ignoring = argumentLines([["ignore_changes", listOf(ignored.map(keyword))]]);
  return blockText(
    `resource "${object.type.name}" "${label}"`,
    ...paragraphsOf(names.map((name) => [name, expressions.get(name) ?? null])),
    order.length > 0 ? argumentLines([["depends_on", listOf(order, false)]]) : "",
    ignored.length > 0 ? blockText("lifecycle", ignoring) : "",
  );
}

function dataText({ type, label, lookup }: DataBlock): string {
  return blockText(`data "${type.name}" "${label}"`, argumentLines([[lookup.by, lookup[lookup.by]]]));
}

function importText(block: ResourceBlock): string {
  const entries: Argument[] = [
    ["to", referenceTo(block)],
    ["id", block.object.importId],
  ];
  return blockText("import", argumentLines(entries));
}

function versionsTexts(source: string): string[] {
  const name = source.slice(source.lastIndexOf("/") + 1);
  const providers = blockText("required_providers", argumentLines([[name, objectOf([["source", source]])]]));
  // Import blocks came with 1.5.
  const version = argumentLines([["required_version", ">= 1.5"]]);
  return [blockText("terraform", version, providers), blockText(`provider "${name}"`)];
}
