import { type Attribute, isComputed, type Schema } from "./attributes";
import type { Call } from "./context";
import { equivalent } from "./equality";
import type { PrivateState } from "./private-state";
import { replacements } from "./replacements";
import type { AnyResource, Draft } from "./resource";
import { type AnyType, nestedSchema } from "./types";
import { isObject, type Path, UNKNOWN, type Value, type Values } from "./value";
import { childAt, mapChildren } from "./walk";

export interface PlanRequest {
  readonly config: Values;
  readonly prior: Values | null;
  readonly privateState: PrivateState;
}

/** The one way in which every create and update is planned. */
export async function planChange<P>(
  resource: AnyResource<P>,
  { config, prior, privateState }: PlanRequest,
  call: Call<P>,
): Promise<{ planned: Values; requiresReplace: readonly Path[] }> {
  const schema = resource.attributes;
  const planned = propose(schema, config, prior, () => false);
  const derived: Record<string, Value> = {};
  let requiresReplace = prior ? replacements(schema, planned, prior) : [];

  const changed = (name: string) => !prior || differs(schema, name, planned, prior);
  const draft: Draft<Schema> = {
    config,
    prior,
    planned,
    changed,
    replacedBy: () => [...new Set(requiresReplace.map(([name]) => String(name)))],
    set(values) {
      Object.assign(derived, values);
      Object.assign(planned, values);
    },
    updates: () => prior !== null && needsUpdate(schema, planned, prior),
    replace(name) {
      draft.set({ [name]: UNKNOWN });
      requiresReplace = [...requiresReplace, [name]];
    },
    adopt(name) {
      requiresReplace = requiresReplace.filter(([first]) => first !== name);
    },
  };
  await resource.plan?.(draft, { ...call, privateState, error: call.diagnostics.error });

  // Computed values become unknown only if something else changes. Otherwise every plan would show a change.
  if (!prior || !needsUpdate(schema, planned, prior)) return { planned, requiresReplace };
  const mayChange = ({ replace, changesWith }: Attribute) => changesWith?.some(changed) ?? !replace;
  return { planned: { ...propose(schema, config, prior, mayChange), ...derived }, requiresReplace };
}

/** The configuration with its defaults, and with unknowns for what is computed. */
export const planCreate = (schema: Schema, config: Values): Values => propose(schema, config, null, () => false);

/** A change of `local` attributes inside an object is no change of the object. */
export function differs(schema: Schema, name: string, a: Values, b: Values): boolean {
  const type = schema[name]?.type;
  const after = childAt(a, name);
  const before = childAt(b, name);
  if (type?.kind === "object" && type.attributes && isObject(after) && isObject(before)) {
    return needsUpdate(type.attributes, after, before);
  }
  return type !== undefined && !equivalent(type, after, before);
}

export const needsUpdate = (schema: Schema, planned: Values, prior: Values): boolean =>
  Object.entries(schema).some(([name, { local }]) => !local && differs(schema, name, planned, prior));

type MayChange = (attribute: Attribute) => boolean;

function propose(schema: Schema, config: Values, prior: Values | null, mayChange: MayChange): Record<string, Value> {
  const planned: Record<string, Value> = {};
  for (const [name, attribute] of Object.entries(schema)) {
    const wanted = config[name] ?? attribute.fallback ?? null;
    const before = prior?.[name] ?? null;
    if (attribute.mode === "writeOnly") planned[name] = null;
    else if (wanted === null && isComputed(attribute))
      planned[name] = prior && !mayChange(attribute) ? before : UNKNOWN;
    else planned[name] = proposeValue(attribute.type, wanted, before, mayChange);
  }
  return planned;
}

function proposeValue(type: AnyType, wanted: Value, before: Value, mayChange: MayChange): Value {
  // Terraform accepts the configured value or the prior one as a whole, never a mixture of the two.
  if (!nestedSchema(type) || type.kind === "set") return equivalent(type, wanted, before) ? before : wanted;
  if (type.kind === "object" && type.attributes && isObject(wanted)) {
    return propose(type.attributes, wanted, isObject(before) ? before : null, mayChange);
  }
  return mapChildren(type, wanted, (of, child, step) => proposeValue(of, child, childAt(before, step), mayChange));
}
