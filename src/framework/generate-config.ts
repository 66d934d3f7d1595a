import type { Attribute, Schema } from "./attributes";
import type { At } from "./diagnostics";
import { isEmpty } from "./reconcile";
import type { AnyType } from "./types";
import { type Validated, validateConfig } from "./validate";
import { isObject, type Value, type Values } from "./value";
import { mapChildren } from "./walk";

/** Whether leaving the argument out plans no change to an imported object. */
export const canBeLeftOut = ({ mode, mayBeKept }: Attribute): boolean =>
  mode === "optionalComputed" || mayBeKept === true;

/** The configuration for an imported object: no computed, default or empty values, and none that it is warned off. */
export const generateConfig = (resource: Validated, state: Values): Values =>
  withoutObjections(resource, argumentsIn(resource.attributes, state), true);

/**
 * The platform shows some values that it would not take. Where a CLI generates configuration without asking us, it
 * copies the imported state, so that has null for them. The next refresh fills them in.
 */
export function withoutRefusedValues(resource: Validated, state: Values): Values {
  const isWritten = (name: string) => resource.attributes[name]?.mode !== "computed";
  const copied = Object.entries(state).map(([name, value]) => [name, isWritten(name) ? value : null]);
  const config = withoutObjections(resource, Object.fromEntries(copied), false);
  return { ...state, ...Object.fromEntries(Object.entries(config).filter(([name]) => isWritten(name))) };
}

function withoutObjections(resource: Validated, config: Values, countsWarnings: boolean): Values {
  const objected: unknown[] = [];
  const note = (_summary: string, _detail: string, at?: At) => void objected.push([at].flat()[0]);
  validateConfig(resource, config, { error: note, warn: countsWarnings ? note : () => {} });
  const [needless] =
    Object.entries(resource.attributes).find(
      ([name, attribute]) => objected.includes(name) && canBeLeftOut(attribute) && config[name] !== null,
    ) ?? [];
  return needless ? withoutObjections(resource, { ...config, [needless]: null }, countsWarnings) : config;
}

function argumentsIn(schema: Schema, state: Values): Values {
  const entries = Object.entries(schema).map(([name, attribute]) => {
    const value = state[name] ?? null;
    return [name, needsWriting(attribute, value) ? nestedArguments(attribute.type, value) : null];
  });
  return Object.fromEntries(entries);
}

function needsWriting(attribute: Attribute, value: Value): boolean {
  const { mode, deprecated, local, fallback, emptyCounts } = attribute;
  if (mode === "required") return true;
  if (mode === "computed" || value === fallback || (isEmpty(value) && !emptyCounts)) return false;
  // Leaving out any other deprecated argument would clear it.
  return !(deprecated && (local || canBeLeftOut(attribute)));
}

function nestedArguments(type: AnyType, value: Value): Value {
  if (type.kind === "object" && type.attributes && isObject(value)) return argumentsIn(type.attributes, value);
  return mapChildren(type, value, nestedArguments);
}
