import * as v from "valibot";
import { type Attribute, absentValue } from "./attributes";
import type { Call } from "./context";
import { withoutWriteOnly } from "./defaults";
import { Failure } from "./diagnostics";
import { respell } from "./equality";
import { type PrivateState, slot } from "./private-state";
import type { AnyResource } from "./resource";
import { isBlank, type Value, type Values } from "./value";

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
    const value = reconcile(attribute, observed[name], prior[name] ?? null);
    if (isImport && attribute.mode === "required" && value === null) {
      throw new Failure(`Cannot import ${call.typeName}`, `The platform did not report its ${name}.`);
    }
    return [name, value];
  });
  return withoutWriteOnly(resource.attributes, Object.fromEntries(entries));
}

/** Another spelling of the prior value is no drift, and null against empty is another spelling. */
function reconcile(attribute: Attribute, observed: Value | undefined, prior: Value): Value {
  if (observed === undefined) return prior ?? absentValue(attribute);
  if (attribute.mode === "optional" && isBlank(observed) && isBlank(prior)) return prior;
  return respell(attribute.type, observed, prior) ?? absentValue(attribute);
}
