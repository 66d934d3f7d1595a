// Readable and unique names for blocks and variables. They depend on no ID, and on no order of the platform's.

import { hash } from "node:crypto";
import { type Tenant, type TenantObject, textIn } from "../engine";
import { groupBy } from "../runtime/group-by";
import { type Catalog, shortName } from "./catalog";
import { sortedBy } from "./collections";
import { argumentLines } from "./hcl";
import { DataBlock } from "./lookups";
import { levelsOf } from "./order";
import type { ResourceBlock } from "./resource-block";
import type { Targets } from "./targets";

const LONGEST_NAME = 48;

const slug = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .slice(0, LONGEST_NAME)
    .replace(/^_|_$/g, "");

const joined = (...words: readonly string[]) => words.filter(Boolean).join("_");

/** An identifier cannot be empty or start with a digit. */
const identifier = (words: string, typeName: string) =>
  /^[a-z]/.test(words) ? words : joined(shortName(typeName), words);

/** The first of those that want one name gets it, and the others get a number. */
function uniqueNames<T>(items: readonly T[], wantedBy: (item: T) => string, taken = new Set<string>()): [T, string][] {
  const wanted = new Set(items.map(wantedBy));
  const counts = new Map<string, number>();
  return items.map((item) => {
    const base = wantedBy(item);
    let name = base;
    while (taken.has(name) || (name !== base && wanted.has(name))) {
      const count = (counts.get(base) ?? 1) + 1;
      counts.set(base, count);
      name = `${base}_${count}`;
    }
    taken.add(name);
    return [item, name];
  });
}

export async function giveLabels(blocks: readonly ResourceBlock[], targets: Targets, tenant: Tenant, catalog: Catalog) {
  const blockOf = new Map(blocks.map((block) => [block.object, block]));

  /** An attribute that refers to another object gives that one's name. */
  async function ownWords(object: TenantObject): Promise<string> {
    const { declaration } = object.type;
    const { label = [declaration.nameAttribute ?? "name"] } = catalog.rulesOf(object.type);
    if (typeof label === "function") return slug(await label(object, tenant));
    const block = blockOf.get(object);
    const words = label.map((name) => {
      const [value, type] = [object.state[name], declaration.attributes[name]?.type];
      const text = typeof value === "number" ? String(value) : (textIn(object.state, name) ?? "");
      const target = block && type && targets.of(block, name, text, type)?.block;
      return slug((target instanceof DataBlock ? target.lookup.name : target?.object.name) ?? text);
    });
    return joined(...new Set(words));
  }

  /** A child's label starts with its parent's. */
  async function wantedLabel(object: TenantObject): Promise<string> {
    const { parent } = object;
    const prefix = parent ? blockOf.get(parent)?.label || (await wantedLabel(parent)) : "";
    const own = await ownWords(object);
    return identifier(own === prefix ? own : joined(prefix, own), object.type.name);
  }

  const lookups = new Set(blocks.flatMap((block) => [...block.lookups]));
  for (const group of groupBy(lookups, ({ type }) => type).values()) {
    const inOrder = sortedBy(group, ({ lookup }) => `${lookup.name}\0${lookup.id}`);
    const wanted = ({ lookup, type }: DataBlock) => identifier(slug(lookup.name), type.name);
    for (const [block, label] of uniqueNames(inOrder, wanted)) block.label = label;
  }

  // A level's labels are final before the next one's contents, which quote them, are compared.
  const levels = levelsOf(blocks);
  for (const block of levels.flat()) block.label = await wantedLabel(block.object);
  const uses = digestsOfUse(levels);
  const taken = new Map(blocks.map(({ object }) => [object.type, new Set<string>()]));
  for (const group of levels.flatMap((level) => [...groupBy(level, ({ object }) => object.type).values()])) {
    for (const block of group) block.label = await wantedLabel(block.object);
    // Namesakes are told apart by content first, so that a copy of the estate in another tenant gets the same labels.
    const inOrder = sortedBy(group, (block) =>
      [contentOf(block), uses.get(block), block.object.createdAt, block.object.importId].join("\0"),
    );
    const used = group[0] && taken.get(group[0].object.type);
    for (const [block, label] of uniqueNames(inOrder, (one) => one.label, used)) block.label = label;
  }
  nameVariables(sortedBy(blocks, ({ address }) => address));
}

const contentOf = ({ expressions }: ResourceBlock) => argumentLines(sortedBy([...expressions], ([name]) => name));

/** For each block, a digest of all that refers to it, directly or not. */
function digestsOfUse(levels: readonly (readonly ResourceBlock[])[]): Map<ResourceBlock, string> {
  const users = new Map<ResourceBlock, string[]>(levels.flat().map((block) => [block, []]));
  const digests = new Map<ResourceBlock, string>();
  for (const block of levels.flat().reverse()) {
    const digest = hash("sha256", [block.address, contentOf(block), ...(users.get(block) ?? []).sort()].join("\0"));
    digests.set(block, digest);
    for (const used of block.refersTo) users.get(used)?.push(digest);
  }
  return digests;
}

function nameVariables(blocks: readonly ResourceBlock[]): void {
  const all = blocks.flatMap((block) => block.variables.map((variable) => ({ block, variable })));
  const named = new Set(all.map(({ variable }) => variable.name));
  const wanted = ({ block, variable }: (typeof all)[number]) =>
    joined(shortName(block.object.type.name), block.label, slug(variable.subject));
  const unnamed = all.filter(({ variable }) => !variable.name);
  for (const [{ variable }, name] of uniqueNames(unnamed, wanted, named)) variable.name = name;
}
