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
  if (!json?.length) {
    throw new Failure("State is too old", "It is in the format of Terraform 0.11. Apply it with Terraform 0.12 first.");
  }
  const stored = parseJson(json);
  const state = fromWire(objectType(resource.attributes), resource.upgrade?.(stored, version) ?? stored);
  return withoutWriteOnly(resource.attributes, withDefaults(resource.attributes, isObject(state) ? state : {}));
}
