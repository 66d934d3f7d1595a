// Valid configurations that, between them, set every argument of every type.
import { isOpaque } from "../support/in-process/values";
import { VARIANTS } from "./safety-variants";
import { begin } from "./subject";

/** Arguments that only steer the provider. The platform never sees them. */
const LOCAL = ["timeouts", "allow_data_loss", "deletion_protection"];

/** The case's subject, and its `samples`. The first is the case's own values, and so changes nothing. */
export async function beginWithSamples(typeCase) {
  const subject = await begin(typeCase);
  const { updates, together = {} } = subject;
  const allUpdates = Object.assign({ ...updates }, ...Object.values(together));
  const variants = (await VARIANTS[typeCase.name]?.({ ...subject, updates: allUpdates })) ?? [allUpdates];
  return { ...subject, samples: [{}, ...variants] };
}

/** Every argument of a type, nested ones too, as in "rules.prefix". */
export function argumentsOf({ attributes }) {
  return Object.entries(attributes).flatMap(([name, { type, computed, optional }]) => {
    if (LOCAL.includes(name) || (computed && !optional)) return [];
    const inner = type.of ?? type;
    return [name, ...(inner.attributes ? argumentsOf(inner).map((nested) => `${name}.${nested}`) : [])];
  });
}

/** The value of such an argument. A list on the way stands for its first item. */
export const valueAt = (values, path) =>
  path.split(".").reduce((value, step) => (Array.isArray(value) ? value[0] : value)?.[step], values);

/** A copy with another value for such an argument. */
export function withValue(values, path, value) {
  if (Array.isArray(values)) return [withValue(values[0], path, value), ...values.slice(1)];
  const [name, ...rest] = path.split(".");
  return { ...values, [name]: rest.length > 0 ? withValue(values[name], rest.join("."), value) : value };
}

export const typeAt = (schema, path) =>
  path.split(".").reduce((type, step) => (type.of ?? type).attributes[step].type, schema);

export const isSet = (value) =>
  value !== undefined && value !== null && (isOpaque(value) || Object.keys(value).length > 0);
