// Finds the block that an ID, a name or an address stands for.

import { idKey, sameId } from "../api/ids";
import { canonicalAddress, idType, referenceAttribute, type TenantObject, textIn, typeNamesIn } from "../engine";
import type { AnyType } from "../framework";
import type { Catalog } from "./catalog";
import type { DataBlock } from "./lookups";
import { ancestorsOf } from "./omissions";
import type { ResourceBlock } from "./resource-block";

export interface Target {
  readonly block: ResourceBlock | DataBlock;
  readonly attribute: string;
}

export interface Targets {
  /** For a text within one of the block's arguments. `type` is that of the text itself. */
  of(block: ResourceBlock, argument: string, text: string, type: AnyType): Target | undefined;
  withId(id: string): Target | undefined;
}

export const holdsIds = (type: AnyType): boolean =>
  "element" in type ? holdsIds(type.element) : type.kind === "string" && "same" in idType && type.same === idType.same;

const networkOf = (object: TenantObject) =>
  [object, ...ancestorsOf(object)].map(({ state }) => textIn(state, "vpc_id")).find(Boolean);

/** What tells an object of a keyed type from the others: its parents, as `user` has them too, and its name. */
const nameKey = ({ type }: TenantObject, user: TenantObject, name: string) => {
  const parents = type.declaration.key?.slice(0, -1) ?? [];
  return JSON.stringify([type.name, ...parents.map((one) => idKey(textIn(user.state, one) ?? "")), name]);
};

/** `objects` also has those that are not exported, since an address that one of them shares is in doubt. */
export function indexTargets(
  blocks: readonly ResourceBlock[],
  objects: readonly TenantObject[],
  lookups: ReadonlyMap<string, DataBlock>,
  { rulesOf }: Catalog,
): Targets {
  const byId = new Map<string, ResourceBlock[]>();
  const byName = new Map<string, ResourceBlock>();
  const keyedSamples = new Map<string, TenantObject>();
  for (const block of blocks) {
    const { object } = block;
    const { declaration, name } = object.type;
    const own = textIn(object.state, referenceAttribute(declaration)) ?? "";
    if (declaration.key) {
      keyedSamples.set(name, object);
      byName.set(nameKey(object, object, own), block);
    } else byId.set(idKey(own), [...(byId.get(idKey(own)) ?? []), block]);
  }

  const blockOf = new Map(blocks.map((block) => [block.object, block]));
  const byAddress = new Map<string, { object: TenantObject; attribute: string } | "several">();
  for (const object of objects) {
    for (const attribute of rulesOf(object.type).addresses ?? []) {
      const address = canonicalAddress(textIn(object.state, attribute) ?? "");
      if (address) byAddress.set(address, byAddress.has(address) ? "several" : { object, attribute });
    }
  }

  function withId(id: string, typeNames: readonly string[] = []): Target | undefined {
    const fits = ({ object }: ResourceBlock) =>
      sameId(textIn(object.state, "id"), id) && (typeNames.length === 0 || typeNames.includes(object.type.name));
    const block = byId.get(idKey(id))?.find(fits) ?? lookups.get(idKey(id));
    return block && { block, attribute: "id" };
  }

  function withName(user: TenantObject, name: string, typeName: string): Target | undefined {
    const sample = keyedSamples.get(typeName);
    const block = sample && byName.get(nameKey(sample, user, name));
    return block && { block, attribute: referenceAttribute(block.object.type.declaration) };
  }

  function withAddress(user: TenantObject, address: string): Target | undefined {
    const owner = byAddress.get(address);
    const block = typeof owner === "object" && blockOf.get(owner.object);
    if (!block || owner.object.state[owner.attribute] !== address) return undefined;
    // The same private address in another VPC is another machine.
    const [here, there] = [user, owner.object].map(networkOf);
    return here && there && !sameId(here, there) ? undefined : { block, attribute: owner.attribute };
  }

  return {
    withId,
    of({ object, rules }, argument, text, type) {
      const holds = rules.holds?.[argument];
      if (holds === "address") return withAddress(object, text);
      const typeNames = holds ? [holds] : typeNamesIn(object.type.declaration.attributes[argument]?.references);
      if (holdsIds(type)) return withId(text, typeNames);
      return typeNames.map((typeName) => withName(object, text, typeName)).find(Boolean);
    },
  };
}
