import * as v from "valibot";
import type { Shape } from "../../api/shapes";
import type { AnyType, Schema, State, Value, Values } from "../../framework";
import { type BoundAttribute, type BoundSchema, KEEP } from "../declare/attributes";
import { fieldIn, isJsonObject, replyFields, replyShape } from "./fields";

/** A field of a reply is missing or of the wrong type. */
export class UnreadableField extends Error {
  constructor(readonly field: string) {
    super(`${field} is missing or of the wrong type`);
  }
}

/** Makes a shape of a function that throws `UnreadableField`. */
export const shapeFrom = <T>(read: (reply: Record<string, unknown>) => T): Shape<T> =>
  v.pipe(
    v.custom<Record<string, unknown>>(isJsonObject),
    v.rawTransform(({ dataset: { value }, addIssue, NEVER }) => {
      try {
        return read(value);
      } catch (error) {
        if (!(error instanceof UnreadableField)) throw error;
        addIssue({ path: [{ type: "unknown", origin: "value", input: value, key: error.field, value: undefined }] });
        return NEVER;
      }
    }),
  );

export function readWith<T>(shape: Shape<T>, json: unknown, at = ""): T {
  const parsed = v.safeParse(shape, json);
  if (parsed.success) return parsed.output;
  throw new UnreadableField([at, v.getDotPath(parsed.issues[0])].filter(Boolean).join("."));
}

/** The shape of a JSON object that has these attributes, such as a row of a catalogue. */
export const shapeOf = <S extends Schema>(attributes: S): Shape<State<S>> =>
  // Each value is built from its attribute's own type.
  shapeFrom((reply) => readWhole(attributes, reply, "")) as Shape<State<S>>;

/** What a reply says about these attributes. Undefined stands for one that it says nothing about. */
export function attributeReader(schema: BoundSchema): (reply: unknown) => Partial<Values> {
  const bound = Object.entries(schema)
    .map(([name, attribute]) => ({ name, attribute, fields: replyFields(name, attribute) }))
    .filter(({ attribute, fields }) => replyShape(attribute) || fields.length > 0);
  return (reply) => {
    const shown: Record<string, Value | undefined> = {};
    for (const { name, attribute, fields } of bound) {
      const mustBeShown = attribute.mode === "required" || attribute.replace !== undefined;
      shown[name] = readAttribute(attribute, fields, reply, "", mustBeShown);
    }
    return shown;
  };
}

function readWhole(schema: BoundSchema, reply: unknown, at: string): Values {
  const entries = Object.entries(schema).map(([name, attribute]) => [
    name,
    readAttribute(attribute, replyFields(name, attribute), reply, at, false) ?? null,
  ]);
  return Object.fromEntries(entries);
}

function readAttribute(
  attribute: BoundAttribute,
  fields: readonly string[],
  reply: unknown,
  at: string,
  keepIfAbsent: boolean,
): Value | undefined {
  const { absent, type, mode } = attribute;
  const shape = replyShape(attribute);
  // `read` and `absent` are typed by the attribute that they belong to.
  if (shape) return readWith(shape, reply, at) as Value | undefined;
  const field = fields.find((one) => fieldIn(reply, one) != null);
  const json = field === undefined ? undefined : fieldIn(reply, field);
  const isEmpty = (json === "" && !attribute.emptyCounts) || (json === 0 && "zeroIsAbsent" in type);
  if (json !== undefined && !isEmpty) return readValue(type, json, at ? `${at}.${field}` : `${field}`);

  if (absent !== undefined) return absent === KEEP ? undefined : (absent as Value);
  // An empty field was cleared, but a missing one may just not have been sent.
  if (keepIfAbsent && (!isEmpty || mode === "required")) return undefined;
  if (mode === "optional" || type.nullable) return null;
  return typeof attribute.fallback === "string" ? attribute.fallback : zeroOf(type);
}

function zeroOf({ kind }: AnyType): Value {
  if (kind === "list" || kind === "set") return [];
  if (kind === "map") return new Map();
  return kind === "string" ? "" : kind === "number" ? 0 : kind === "bool" ? false : null;
}

function readValue(type: AnyType, json: unknown, at: string): Value {
  // Terraform holds all text in NFC, so text that is compared with its own must be too.
  if (type.kind === "string" && typeof json === "string") return json.normalize();
  if (type.kind === "number" && typeof json === "number") return json;
  if (type.kind === "bool" && typeof json === "boolean") return json;
  if ((type.kind === "list" || type.kind === "set") && Array.isArray(json)) {
    return json.map((element, index) => readValue(type.element, element, `${at}.${index}`));
  }
  if (type.kind === "map" && isJsonObject(json)) {
    // A key is the user's text, so it is left out of the message.
    return new Map(Object.entries(json).map(([key, one]) => [key.normalize(), readValue(type.element, one, at)]));
  }
  if (type.kind === "object" && type.attributes && isJsonObject(json)) return readWhole(type.attributes, json, at);
  if (json === null && type.nullable) return null;
  throw new UnreadableField(at);
}
