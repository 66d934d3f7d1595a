import { absentValue, type Schema } from "./attributes";
import type { AnyType } from "./types";
import { isObject, type Value, type Values } from "./value";
import { mapChildren } from "./walk";

/** Every attribute of the schema, with defaults in place of nulls at any depth. */
export const withDefaults = (schema: Schema, values: Partial<Values>): Values =>
  Object.fromEntries(
    Object.entries(schema).map(([name, attribute]) => [
      name,
      nestedDefaults(attribute.type, values[name] ?? absentValue(attribute)),
    ]),
  );

function nestedDefaults(type: AnyType, value: Value): Value {
  if (type.kind === "object" && type.attributes && isObject(value)) return withDefaults(type.attributes, value);
  return mapChildren(type, value, nestedDefaults);
}

/** The one place where write-only values are taken out. Everything that Terraform will store passes through it. */
export const withoutWriteOnly = (schema: Schema, values: Values): Values =>
  Object.fromEntries(
    Object.entries(schema).map(([name, { mode }]) => [name, mode === "writeOnly" ? null : (values[name] ?? null)]),
  );
