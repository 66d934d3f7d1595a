import type { Schema } from "./attributes";
import { fromWire, parseJson } from "./decode";
import { withDefaults, withoutWriteOnly } from "./defaults";
import { Failure } from "./diagnostics";
import type { AnyResource } from "./resource";
import { objectType } from "./types";
import { isObject, type Values } from "./value";

/** Terraform sends every stored object through here on every run, also at the current version. */
export function upgradeState<P>(
  resource: AnyResource<P>,
  version: number,
  json: Uint8Array | null | undefined,
): Values {
  const stored = parseStoredState(json);
  return fitToSchema(resource.attributes, resource.upgrade?.(stored, version) ?? stored);
}

export function parseStoredState(json: Uint8Array | null | undefined): Record<string, unknown> {
  if (json?.length) return parseJson(json);
  throw new Failure("State is too old", "It is in the format of Terraform 0.11. Apply it with Terraform 0.12 first.");
}

/** Drops the keys that the schema lacks, and fills missing ones with their default or null. */
export function fitToSchema(schema: Schema, stored: Record<string, unknown>): Values {
  const state = fromWire(objectType(schema), stored);
  return withoutWriteOnly(schema, withDefaults(schema, isObject(state) ? state : {}));
}
