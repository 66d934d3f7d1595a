// The words in which settings.ts says what a cloud-config may hold.

export type Form =
  | { kind: "string"; pattern?: RegExp; called?: string }
  | { kind: "boolean" | "integer" | "number" | "null" | "anything" }
  | { kind: "list"; item: Form; least: number; most: number; distinct?: true }
  | MapForm
  | { kind: "either"; forms: readonly Form[] };

export interface MapForm {
  kind: "map";
  keys: ReadonlyMap<string, Form>;
  /** The form of any other key's value. Without it there are no other keys. */
  others?: Form;
  /** Each item is a key that must be set, or several of which one must be. */
  needs?: readonly (string | readonly string[])[];
  filled?: true;
}

export const text: Form = { kind: "string" };
export const flag: Form = { kind: "boolean" };
export const integer: Form = { kind: "integer" };
export const number: Form = { kind: "number" };
export const nothing: Form = { kind: "null" };
export const anything: Form = { kind: "anything" };

const split = (names: string) => names.trim().split(/\s+/);

export const matching = (pattern: RegExp, called: string): Form => ({ kind: "string", pattern, called });

export function oneOf(names: string): Form {
  const all = split(names);
  return matching(new RegExp(`^(?:${all.join("|")})$`), all.map((name) => `\`${name}\``).join(" or "));
}

export const either = (...forms: Form[]): Form => ({
  kind: "either",
  forms: forms.flatMap((form) => (form.kind === "either" ? form.forms : form)),
});

export const list = (item: Form, least = 0, most = Infinity): Form => ({ kind: "list", item, least, most });
export const distinctTexts = (least = 0): Form => ({ kind: "list", item: text, least, most: Infinity, distinct: true });

/** Each key of `groups` is one or more names, with spaces between them, that share a form. */
export const map = (groups: Record<string, Form>, rules?: Omit<MapForm, "kind" | "keys">): MapForm => ({
  kind: "map",
  keys: new Map(Object.entries(groups).flatMap(([names, form]) => split(names).map((name) => [name, form] as const))),
  ...rules,
});

export const mapOf = (others: Form, rules?: Pick<MapForm, "filled">): MapForm => map({}, { others, ...rules });

/** Also takes each key with hyphens for its underscores. */
export const withHyphens = (form: MapForm): MapForm => ({
  ...form,
  keys: new Map([...form.keys, ...[...form.keys].map(([name, value]) => [name.replaceAll("_", "-"), value] as const)]),
});
