import type { Api } from "../../api/api";
import type { Value, Values } from "../../framework";
import { pick, textIn } from "../codec/fields";
import type { BoundAttribute, TypeName } from "../declare/attributes";
import { idOf, type ObjectType } from "../declare/object-type";
import type { PlatformProvider } from "../provider/platform";
import { findConfirmed } from "../read/absence";
import { OtherType } from "../read/judge";
import { listScope, openStore } from "../read/store";

/** Says why the platform would refuse this value. `known` has the other values, and so any parents. */
export async function checkReference(
  references: NonNullable<BoundAttribute["references"]>,
  value: Value,
  known: Values,
  api: Api,
  provider: PlatformProvider,
): Promise<string | undefined> {
  if (typeof references === "function") return references(value ?? "", api);
  const types = await Promise.all([references].flat().map((name) => objectTypeNamed(name, provider)));
  for (const id of [value].flat()) {
    const problems = await Promise.all(types.map((type) => whyMissing(type, String(id), known, api)));
    if (problems.every(Boolean)) return problems[0];
  }
  return undefined;
}

/** Undefined for a resource that is no API object. */
export const objectTypeOf = (resource: { readonly type?: ObjectType; readonly doc: string }) => resource.type;

async function objectTypeNamed(name: TypeName, { platform }: PlatformProvider): Promise<ObjectType> {
  const resource = await platform.resources[name]?.();
  const type = resource && objectTypeOf(resource);
  if (!type) throw new Error(`An attribute references ${name}, which is no type of API object.`);
  return type;
}

async function whyMissing(type: ObjectType, id: string, known: Values, api: Api): Promise<string | undefined> {
  const hasParents = listScope(type).every((name) => textIn(known, name));
  // A parent that is not known yet is new, and the apply plans again once it is.
  if (!hasParents && !type.locate) return undefined;
  const parents = hasParents ? pick(known, listScope(type)) : await type.locate?.(id, api);
  const names = { ...parents, [type.key?.at(-1) ?? "id"]: id };
  try {
    const found = parents && (await findConfirmed(type, openStore(type, names), idOf(type, names), api));
    return found ? undefined : `There is no ${type.noun} ${id}.`;
  } catch (error) {
    if (error instanceof OtherType) return error.message;
    throw error;
  }
}
