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
const camelCase = (name: string) => name.replaceAll(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** Go's escapes, and accents after an escape: Terraform normalises text, and would make `\n` and a tilde into `\ñ`. */
const ESCAPED = /[<>&\u2028\u2029]|[\u0300-\u036f](?<=(?:[<>&\u2028\u2029]|\\[bfnrt]|\\u....).)[\u0300-\u036f]*/g;

/** JSON as Go writes it, so that the text is ct's to the byte. */
export function serialize(shape: ObjectShape, config: unknown, layout: Layout): string {
  const json = objectWriter(shape, layout)(config);
  return JSON.stringify(json, null, layout.pretty ? 2 : 0).replaceAll(ESCAPED, unicodeEscapes);
}

function objectWriter(shape: ObjectShape, layout: Layout): (value: unknown) => Record<string, unknown> {
  const members = [...shape.fields]
    .filter(([, field]) => field.write !== "never" && layout.has(field))
    .map(([name, field]) => ({ name, key: field.json ?? camelCase(name), write: fieldWriter(field, layout) }));
  return (value) => {
    const values = asValues(value);
    const json: Record<string, unknown> = {};
    for (const { name, key, write } of members) {
      const written = write(values[name]);
      if (written !== undefined) json[key] = written;
    }
    return json;
  };
}

/** The writer gives undefined for a field that is left out. */
function fieldWriter(field: Shape, layout: Layout): (value: unknown) => unknown {
  if (field.kind === "object") {
    const write = objectWriter(field, layout);
    return (value) => {
      if (field.write === "set" && value === undefined) return undefined;
      const json = write(value);
      return layout.emptyObjects || Object.keys(json).length > 0 ? json : undefined;
    };
  }
  const unset = field.write === "always" ? EMPTY[field.kind] : undefined;
  if (field.kind !== "list")
    return field.write === "nonzero" ? (value) => value || undefined : (value) => value ?? unset;
  const write = field.item.kind === "object" ? objectWriter(field.item, layout) : (item: unknown) => item;
  return (value) => (asList(value).length > 0 ? asList(value).map(write) : unset);
}
