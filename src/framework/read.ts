import * as v from "valibot";
import { absentValue } from "./attributes";
import type { Call } from "./context";
import { withoutWriteOnly } from "./defaults";
import { Failure } from "./diagnostics";
import { withoutRefusedValues } from "./generate-config";
import { type PrivateState, slot } from "./private-state";
import { reconcile } from "./reconcile";
import type { AnyResource } from "./resource";
import type { Values } from "./value";

/** Set by an import, and cleared by the read that Terraform makes straight after it. */
export const importing = slot("importing", v.literal(true));

export async function readResource<P>(
  resource: AnyResource<P>,
  prior: Values,
  privateState: PrivateState,
  call: Call<P>,
): Promise<Values | null> {
  const isImport = privateState.get(importing) === true;
  privateState.set(importing, undefined);
  const observed = await resource.read(prior, { ...call, privateState, importing: isImport });
  if (!observed) return null;

  const entries = Object.entries(resource.attributes).map(([name, attribute]) => {
    const fresh = observed[name];
    const before = prior[name] ?? null;
    const value = fresh === undefined ? (before ?? absentValue(attribute)) : reconcile(attribute, fresh, before);
    if (isImport && attribute.mode === "required" && value === null) {
      throw new Failure(`Cannot import ${call.typeName}`, `The platform did not report its ${name}.`);
    }
    return [name, value];
  });
  const state = withoutWriteOnly(resource.attributes, Object.fromEntries(entries));
  return isImport ? withoutRefusedValues(resource, state) : state;
}
