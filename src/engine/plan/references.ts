import type { Api } from "../../api/api";
import type { Values } from "../../framework";
import { pick, textIn } from "../codec/fields";
import { type TypeName, typeNamesIn } from "../declare/attributes";
import { idOf, type ObjectType, type ResourceType } from "../declare/object-type";
import { labelOf, type Subject } from "../provider/explain";
import type { PlatformProvider } from "../provider/platform";
import { findConfirmed } from "../read/absence";
import { OtherType } from "../read/judge";
import { listScope, openStore } from "../read/store";
import { isPlannedKey, needsDeleted } from "./same-plan";

/** Says why the platform would refuse the value of this attribute. `known` has the new object's values. */
export async function checkReference(
  type: ResourceType,
  name: string,
  known: Values,
  api: Api,
  provider: PlatformProvider,
) {
  const references = type.attributes[name]?.references;
  if (typeof references === "function") {
    const deleted = [known[name]].flat().find((one) => needsDeleted(String(one), labelOf(type, known), provider));
    return deleted ? `This plan deletes ${String(deleted)}.` : references(known[name] ?? "", api);
  }
  const typeNames = typeNamesIn(references);
  for (const id of typeNames.length > 0 ? [known[name]].flat().map(String) : []) {
    const problems = await Promise.all(typeNames.map((one) => whyMissing(one, id, { type, known }, api, provider)));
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

async function whyMissing(
  typeName: TypeName,
  id: string,
  user: Pick<Subject, "type" | "known">,
  api: Api,
  provider: PlatformProvider,
): Promise<string | undefined> {
  if (isPlannedKey(typeName, id, provider)) return undefined;
  if (id === "") return "It has an empty item.";
  const { known } = user;
  const type = await objectTypeNamed(typeName, provider);
  const hasParents = listScope(type).every((name) => textIn(known, name));
  // A parent that is not known yet is new, and the apply plans again once it is.
  if (!hasParents && !type.locate) return undefined;
  const parents = hasParents ? pick(known, listScope(type)) : await type.locate?.(id, api);
  const names = { ...parents, [type.key?.at(-1) ?? "id"]: id };
  const deleted = Object.values(names).find((one) => needsDeleted(String(one), labelOf(user.type, known), provider));
  if (deleted)
    return `This plan deletes ${deleted === id ? `the ${type.noun} ${id}` : `${String(deleted)}, which the ${type.noun} ${id} belongs to`}.`;
  try {
    const found = parents && (await findConfirmed(type, openStore(type, names), idOf(type, names), api));
    const advice = type.key ? " If this configuration makes it, refer to its resource, so that it is made first." : "";
    return found ? undefined : `There is no ${type.noun} ${id}.${advice}`;
  } catch (error) {
    if (error instanceof OtherType) return error.message;
    throw error;
  }
}
