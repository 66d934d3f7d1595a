// Which objects are not exported, and why.

import { fieldIn, type ImportableType, type Inventory, type TenantObject } from "../engine";
import { messageOf } from "../runtime/errors";
import type { Catalog } from "./catalog";
import type { Lookups } from "./lookups";
import { nameOf } from "./report";

/** A reason, or true where there is nothing to say. */
export type Omissions = Map<TenantObject, string | true>;

/** The platform puts these on what it makes for a cluster. They are reserved, so state never has them. */
const OWNER_TAGS = ["frostmoln_managed_by", "frostmoln_cluster_id"];

const hasOwnerTag = ({ type, reply }: TenantObject) =>
  OWNER_TAGS.some((key) => fieldIn(reply, `${type.declaration.tags?.field ?? "tags"}.${key}`));

export const ancestorsOf = ({ parent }: TenantObject): TenantObject[] =>
  parent ? [parent, ...ancestorsOf(parent)] : [];

export async function findOmissions(
  objects: readonly TenantObject[],
  inventory: Inventory,
  catalog: Catalog,
  lookups: Lookups,
): Promise<Omissions> {
  const concerned = [...new Set(objects.flatMap((object) => [...ancestorsOf(object).reverse(), object]))];
  const owned = await findOwned(new Set(concerned.map(({ type }) => type.name)), inventory, catalog);

  async function whyLeftOut(object: TenantObject) {
    if (hasOwnerTag(object)) return "the platform's tags say that it manages this";
    if (/^deleting$/i.test(object.status ?? "")) return "it is being deleted";
    return owned.get(object) ?? catalog.rulesOf(object.type).leftOut?.(object, inventory.tenant);
  }

  const omissions: Omissions = new Map();
  for (const object of concerned) {
    const { parent } = object;
    // What a data source finds is there for the tenant to use, so its children may be the tenant's own.
    const goesWithParent = parent && omissions.has(parent) && !(await lookups.has(parent));
    const reason = goesWithParent || (await whyLeftOut(object));
    if (reason) omissions.set(object, reason);
  }
  return omissions;
}

async function findOwned(typeNames: ReadonlySet<string>, inventory: Inventory, catalog: Catalog) {
  const owned = new Map<TenantObject, string>();
  async function ask(type: ImportableType, owner: TenantObject) {
    const reason = `the platform made it for the ${type.declaration.noun} ${nameOf(owner)}`;
    for (const [typeName, find] of Object.entries(catalog.rulesOf(type).owns ?? {})) {
      if (!typeNames.has(typeName)) continue;
      try {
        for (const object of await find(owner, inventory.tenant)) owned.set(object, reason);
      } catch (error) {
        inventory.gaps.push({ typeName: type.name, message: messageOf(error) });
      }
    }
  }
  const ownsAny = (type: ImportableType) =>
    Object.keys(catalog.rulesOf(type).owns ?? {}).some((name) => typeNames.has(name));
  await Promise.all(
    [...inventory.types.values()]
      .filter(ownsAny)
      .map(async (type) => Promise.all((await inventory.objectsOf(type.name)).map((owner) => ask(type, owner)))),
  );
  return owned;
}
