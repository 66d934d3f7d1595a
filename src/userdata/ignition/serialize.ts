import { unicodeEscapes } from "../unicode-escapes";
import { asList, asValues, type ObjectShape, type Shape } from "./fields";

export interface Layout {
  pretty: boolean;
  /** ct writes every empty object; the butane command leaves them out. */
  emptyObjects: boolean;
  /** Whether the Ignition version being written has the field. */
  has(field: Shape): boolean;
}

const EMPTY = { string: "", bytes: "", integer: 0, boolean: false, list: null };
const jsonNames = new Map<string, string>();

function camelCase(name: string): string {
  const known = jsonNames.get(name) ?? name.replaceAll(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  jsonNames.set(name, known);
  return known;
}

/** Go's escapes, and accents after an escape: Terraform normalises text, and would make `\n` and a tilde into `\ñ`. */
const ESCAPED = /[<>&\u2028\u2029]|[\u0300-\u036f](?<=(?:[<>&\u2028\u2029]|\\[bfnrt]|\\u....).)[\u0300-\u036f]*/g;

/** JSON as Go writes it, so that the text is ct's to the byte. */
export function serialize(shape: ObjectShape, config: unknown, layout: Layout): string {
  return JSON.stringify(objectJson(shape, config, layout), null, layout.pretty ? 2 : 0).replaceAll(
    ESCAPED,
    unicodeEscapes,
  );
}

function objectJson(shape: ObjectShape, value: unknown, layout: Layout): Record<string, unknown> {
  const values = asValues(value);
  const json: Record<string, unknown> = {};
  for (const [name, field] of shape.fields) {
    const written = field.write === "never" || !layout.has(field) ? undefined : fieldJson(field, values[name], layout);
    if (written !== undefined) json[field.json ?? camelCase(name)] = written;
  }
  return json;
}

function fieldJson(field: Shape, value: unknown, layout: Layout): unknown {
  if (field.kind === "object") {
    if (field.write === "set" && value === undefined) return undefined;
    const json = objectJson(field, value, layout);
    return layout.emptyObjects || Object.keys(json).length > 0 ? json : undefined;
  }
  if (field.kind === "list") {
    const { item } = field;
    if (asList(value).length > 0) {
      return item.kind === "object" ? asList(value).map((each) => objectJson(item, each, layout)) : value;
    }
  } else if (value !== undefined) return field.write === "nonzero" && !value ? undefined : value;
  return field.write === "always" ? EMPTY[field.kind] : undefined;
}
