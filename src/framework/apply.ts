import { abandonOnAbort } from "../runtime/abort";
import type { Schema } from "./attributes";
import type { Call } from "./context";
import { withoutWriteOnly } from "./defaults";
import { toWire } from "./encode";
import { respell } from "./equality";
import { differs, needsUpdate } from "./plan";
import type { PrivateState } from "./private-state";
import { sameWhenReconciled } from "./reconcile";
import type { AnyResource, ApplyContext } from "./resource";
import { type AnyType, objectType } from "./types";
import { isKnown, isList, UNKNOWN, type Value, type Values } from "./value";
import { childAt, mapChildren } from "./walk";

export interface ApplyRequest {
  readonly prior: Values | null;
  readonly planned: Values;
  readonly config: Values;
  readonly privateState: PrivateState;
}

/**
 * Creates or updates, and never throws. After an error, the result is what is known to exist.
 * That is the plan plus what was saved for a create, and the prior state plus what was saved for an update.
 */
export async function applyChange<P>(
  resource: AnyResource<P>,
  { prior, planned, config, privateState }: ApplyRequest,
  call: Call<P>,
): Promise<Values | null> {
  const schema = resource.attributes;
  let saved: Partial<Values> | null = null;
  const unset: Record<string, null> = {};
  const context: ApplyContext<Schema, P> = {
    ...call,
    privateState,
    planned,
    save(progress) {
      saved = { ...saved, ...progress };
    },
    discard() {
      saved = null;
    },
    unset(name) {
      unset[name] = null;
    },
  };

  const unlessAbandoned = <T>(work: Promise<T>) => (call.abandoned ? abandonOnAbort(call.abandoned, work) : work);

  try {
    const input = inputOf(schema, planned, config);
    let observed: Partial<Values> | null = null;
    if (!prior) observed = await unlessAbandoned(resource.create(input, context));
    else if (resource.update && needsUpdate(schema, planned, prior)) {
      const changed = (name: string) => differs(schema, name, planned, prior);
      observed = await unlessAbandoned(resource.update({ input, prior, changed }, context));
    }
    const result = fillPlan(schema, planned, overlay(schema, overlay(schema, prior, saved), observed));
    toWire(objectType(schema), result);
    return result;
  } catch (error) {
    call.diagnostics.caught(error, `Cannot ${prior ? "update" : "create"} ${call.typeName}`);
    if (prior) return overlay(schema, prior, saved);
    return saved && fillPlan(schema, { ...planned, ...unset }, overlay(schema, null, saved));
  }
}

/** Requests are built from the plan, since `ignore_changes` is not applied to the configuration. */
function inputOf(schema: Schema, planned: Values, config: Values): Values {
  const known = fillPlan(schema, planned, {});
  return Object.fromEntries(
    Object.entries(schema).map(([name, { mode }]) => [name, (mode === "writeOnly" ? config : known)[name] ?? null]),
  );
}

function overlay(schema: Schema, base: Values | null, changes: Partial<Values> | null): Values {
  const entries = Object.entries(schema).map(([name, { type }]) => {
    const before = base?.[name] ?? null;
    const after = changes?.[name];
    return [name, after === undefined ? before : respell(type, after, before)];
  });
  return withoutWriteOnly(schema, Object.fromEntries(entries));
}

/** What was planned as known must come back as planned. Where the platform disagrees, the next refresh says so. */
export const fillPlan = (schema: Schema, planned: Values, actual: Partial<Values>): Values =>
  Object.fromEntries(
    Object.entries(schema).map(([name, { type }]) => [name, fill(type, planned[name] ?? null, actual[name] ?? null)]),
  );

function fill(type: AnyType, planned: Value, actual: Value): Value {
  if (isKnown(planned)) return planned;
  if (planned === UNKNOWN) return actual;
  if (type.kind === "set" && isList(planned)) {
    return mapChildren(type, actual, (of, element) => {
      const candidates = planned.filter((one) => one !== UNKNOWN).map((one) => fill(of, one, element));
      return candidates.find((candidate) => sameWhenReconciled(of, element, candidate)) ?? element;
    });
  }
  return mapChildren(type, planned, (of, child, step) => fill(of, child, childAt(actual, step)));
}
