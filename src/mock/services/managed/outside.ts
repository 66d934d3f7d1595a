import * as v from "valibot";
import { requiredText } from "../../platform/refusal";
import { GIB } from "../../platform/sizes";
import type { Managed } from "./instance";
import { gigabytes, sized } from "./storage";

/** A seed can make an instance that is older than some feature. */
export const seedFields = { beforeTls: v.optional(v.boolean()), beforeDecimalSizes: v.optional(v.boolean()) };

export function seedInstance(instance: Managed, input: { beforeTls?: boolean; beforeDecimalSizes?: boolean }): void {
  instance.status = "running";
  if (input.beforeTls) Object.assign(instance, { tlsEnabled: false, requireTls: false });
  if (input.beforeDecimalSizes && instance.storageGb) instance.sizeBytes = instance.storageGb * GIB;
}

export const patchFields = {
  typeVersion: v.optional(v.string()),
  flavorId: v.optional(requiredText),
  storageGb: v.optional(gigabytes),
  privateIp: v.optional(requiredText),
  tlsEnabled: v.optional(v.boolean()),
  requireTls: v.optional(v.boolean()),
};

/** Stores every field that it is given, the type's own included, with no check. */
export function patchInstance(
  instance: Managed,
  { typeVersion, storageGb, ...rest }: { typeVersion?: string; storageGb?: number },
): void {
  instance.version = typeVersion ?? instance.version;
  Object.assign(instance, rest, storageGb && sized(storageGb));
}
