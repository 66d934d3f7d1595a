import type { Schema } from "../framework/attributes";
import { decode, type Encoded } from "../framework/decode";
import type { Diagnostic } from "../framework/diagnostics";
import { encode } from "../framework/encode";
import { identityOf, identitySchema } from "../framework/identity";
import type { AnyResource } from "../framework/resource";
import { objectType } from "../framework/types";
import { isObject, type Path, type Values } from "../framework/value";
import { tfplugin6 } from "./generated/protocol";

interface Typed {
  readonly attributes: Schema;
}

/** Null is an object that does not exist. */
export function decodeObject({ attributes }: Typed, encoded: Encoded | null | undefined): Values | null {
  const value = decode(objectType(attributes), encoded);
  return isObject(value) ? value : null;
}

export const decodeConfig = (type: Typed, encoded: Encoded | null | undefined): Values =>
  decodeObject(type, encoded) ?? Object.fromEntries(Object.keys(type.attributes).map((name) => [name, null]));

export const encodeObject = ({ attributes }: Typed, values: Values | null) => encode(objectType(attributes), values);

export function identityMessage<P>(resource: AnyResource<P>, state: Values | null) {
  const identity = identityOf(resource, state);
  return identity && { identityData: encodeObject({ attributes: identitySchema(resource) }, identity) };
}

export const pathMessage = (path: Path): tfplugin6.AttributePath.$Properties => ({
  steps: path.map((step) => {
    if (typeof step === "string") return { attributeName: step };
    return typeof step === "number" ? { elementKeyInt: step } : { elementKeyString: step.key };
  }),
});

export const diagnosticsMessage = (diagnostics: readonly Diagnostic[]): tfplugin6.Diagnostic.$Properties[] =>
  diagnostics.map(({ severity, summary, detail, path }) => ({
    severity: severity === "error" ? tfplugin6.Diagnostic.Severity.ERROR : tfplugin6.Diagnostic.Severity.WARNING,
    summary,
    detail,
    attribute: path.length > 0 ? pathMessage(path) : null,
  }));
