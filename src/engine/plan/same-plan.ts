// What the resources of one plan know of each other.

import { idKey } from "../../api/ids";
import type { Context, Report, Values } from "../../framework";
import { textIn } from "../codec/fields";
import type { ResourceType } from "../declare/object-type";
import { type PlatformProvider, perRun } from "../provider/platform";

type Run = Pick<Context<unknown, PlatformProvider>, "provider" | "typeName">;

const planOf = perRun(() => ({
  /** By `idKey`. */
  deleted: new Set<string>(),
  /** For each ID that the new object of a replacement needs, what to call that object. */
  needed: new Map<string, string>(),
  /** The type and the key of each keyed object that is to be made. */
  created: new Set<string>(),
}));

/** Terraform plans a destroy and a replacement in any order, so whichever of the two comes second fails. */
export function notePlannedDelete(type: ResourceType, id: string | null, { provider, error }: Run & Report): void {
  // A key may be taken again in the same apply.
  if (!id || type.key) return;
  const { deleted, needed } = planOf(provider);
  deleted.add(idKey(id));
  const user = needed.get(idKey(id));
  if (!user) return;
  const report = provider.platform.strictReplacement ? error : undefined;
  report?.(
    `This plan deletes the ${type.noun} that a replacement needs`,
    `The new ${user} refers to ${id}. So the old one would be destroyed, and the new one refused. Keep the ${type.noun} until that replacement is done, or refer to its resource instead of its ID.`,
  );
}

/** Notes that the new object of a replacement needs this ID. Returns whether the plan deletes it. */
export function needsDeleted(id: string, user: string, provider: PlatformProvider): boolean {
  const { deleted, needed } = planOf(provider);
  needed.set(idKey(id), user);
  return deleted.has(idKey(id));
}

export function notePlannedKey(type: ResourceType, planned: Values, { provider, typeName }: Run): void {
  if (type.key) planOf(provider).created.add(`${typeName} ${textIn(planned, type.identity.at(-1) ?? "")}`);
}

/** Terraform plans an object before whatever refers to it. */
export const isPlannedKey = (typeName: string, name: string, provider: PlatformProvider): boolean =>
  planOf(provider).created.has(`${typeName} ${name}`);
