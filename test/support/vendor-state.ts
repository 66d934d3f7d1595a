import { base58 } from "@scure/base";
import vendorSchema from "../fixtures/vendor-schema.json";

/** Every public ID in a text, as a UUID. */
export const withUuids = (text) =>
  text.replace(/\b[a-z][a-z\d]{1,3}_([1-9A-HJ-NP-Za-km-z]{22})\b/g, (_, digits) =>
    Buffer.from(base58.decode(digits))
      .toString("hex")
      .padStart(32, "0")
      .slice(-32)
      .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
  );

/** Our state as the vendor's v0.36.2 would hold it: only its attributes, and no private state or identity. */
export function asVendorState(state, schemaVersion) {
  const resources = state.resources.map((resource) => ({
    ...resource,
    instances: resource.instances.map(({ attributes, index_key }) => ({
      index_key,
      schema_version: schemaVersion,
      attributes: Object.fromEntries(
        Object.keys(vendorSchema.resources[resource.type].attributes).map((name) => [name, attributes[name]]),
      ),
    })),
  }));
  return JSON.stringify({ ...state, resources });
}

/** Leaves the in-process state as the vendor's provider has it: with no private state, and so no record of the tenant. */
export function dropPrivateState(tf, changes = {}) {
  const entries = Object.entries(tf.instances()).map(([address, { schema_version, attributes }]) => [
    address,
    { schema_version, attributes: { ...attributes, ...changes } },
  ]);
  tf.setState(Object.fromEntries(entries));
}
