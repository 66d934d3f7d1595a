// Terraform's values, as plain JSON plus UNKNOWN. This shares no code with src/framework, so it is a second opinion.
import { Packr } from "msgpackr";

/** A value that only the apply will know. A configuration that is only planned may hold it. */
export const UNKNOWN = Symbol("unknown");

/** What Terraform would report as a bug in the provider. */
export class ProviderBug extends Error {}

const NESTING = [undefined, "object", "list", "set", "map", "object"];
const nest = (nesting, object) => (NESTING[nesting] === "object" ? object : { kind: NESTING[nesting], of: object });

export const mapValues = (object, change) => {
  const result = {};
  for (const key of Object.keys(object)) result[key] = change(object[key], key);
  return result;
};

function plainType(wire) {
  if (typeof wire === "string") return { kind: wire };
  const [kind, inner] = wire;
  if (kind !== "object") return { kind, of: plainType(inner) };
  return { kind, attributes: mapValues(inner, (type) => ({ type: plainType(type) })) };
}

/** The type of a schema's block. `nested` marks an object whose attributes have flags of their own. */
export function blockType({ attributes = [], blockTypes = [] }) {
  const all = {};
  for (const { name, type, nestedType, ...flags } of attributes) {
    const parsed = nestedType ? nest(nestedType.nesting, blockType(nestedType)) : plainType(JSON.parse(String(type)));
    all[name] = { ...flags, type: parsed };
  }
  for (const { typeName, nesting, block } of blockTypes) {
    all[typeName] = { type: nest(nesting, blockType(block)), block: true, optional: true };
  }
  return { kind: "object", nested: true, attributes: all };
}

export const isOpaque = (value) => value === null || typeof value !== "object";
export const isKnown = (value) => (isOpaque(value) ? value !== UNKNOWN : Object.values(value).every(isKnown));

export const show = (value) => JSON.stringify(value, (_, each) => (each === UNKNOWN ? "(unknown)" : each));

/** Sets are kept sorted, so their order needs no care here. */
export function equal(left, right) {
  if (isOpaque(left) || isOpaque(right)) return left === right;
  const keys = Object.keys(left);
  return keys.length === Object.keys(right).length && keys.every((key) => equal(left[key], right[key]));
}

function asSet(elements) {
  const sorted = elements.map((element) => [show(element), element]).sort(([a], [b]) => (a < b ? -1 : +(a > b)));
  const isRepeat = ([text, element], index) => text === sorted[index - 1]?.[0] && isKnown(element);
  return sorted.filter((entry, index) => !isRepeat(entry, index)).map(([, element]) => element);
}

/** Checks a value against its type. An answer must have every key, while a configuration may leave keys out. */
export function conform(type, value, path, isAnswer = false) {
  if (value === UNKNOWN || (isAnswer && value === undefined)) return UNKNOWN;
  if (value === null || value === undefined) return null;
  const refuse = (problem) => {
    throw new (isAnswer ? ProviderBug : Error)(`${path} ${problem}`);
  };
  const inner = (of, each, step) => conform(of, each, `${path}.${step}`, isAnswer);
  const { kind } = type;
  if (kind === "dynamic") refuse("is dynamic, which only real Terraform can test");
  if (kind === "string" && typeof value === "string") return value.normalize("NFC");
  if (kind === "string" && !isAnswer && isOpaque(value)) return String(value);
  if (kind === "number" && typeof value !== "boolean" && isOpaque(value) && !Number.isNaN(Number(value))) {
    return Number(value);
  }
  if (kind === "bool" && typeof value === "boolean") return value;
  if ((kind === "list" || kind === "set") && Array.isArray(value)) {
    const elements = value.map((each, index) => inner(type.of, each, index));
    return kind === "set" ? asSet(elements) : elements;
  }
  if (isOpaque(value) || Array.isArray(value)) refuse(`is ${show(value)}, which is no ${kind}`);
  if (kind === "map") {
    const keys = Object.keys(value).filter((key) => isAnswer || value[key] !== undefined);
    return Object.fromEntries(keys.sort().map((key) => [key.normalize("NFC"), inner(type.of, value[key], key)]));
  }
  if (kind !== "object") refuse(`is ${show(value)}, which is no ${kind}`);
  for (const name of Object.keys(value)) if (!type.attributes[name]) refuse(`has no attribute ${name}`);
  return mapValues(type.attributes, (attribute, name) => {
    if (isAnswer && !(name in value)) refuse(`lacks the attribute ${name}`);
    const result = inner(attribute.type, value[name], name);
    if (isAnswer) return result;
    if (result === null && attribute.required) refuse(`needs the argument ${name}`);
    if (result !== null && attribute.computed && !attribute.optional) refuse(`cannot set ${name}, which is computed`);
    if (result !== null || !attribute.block || attribute.type.kind === "object") return result;
    return attribute.type.kind === "map" ? {} : [];
  });
}

// msgpackr writes `undefined` as extension 0, which is Terraform's unknown.
const packr = new Packr({ useRecords: false, variableMapSize: true });
const toWire = (value) => {
  if (isOpaque(value)) return value === UNKNOWN ? undefined : value;
  return Array.isArray(value) ? value.map(toWire) : mapValues(value, toWire);
};

export const encode = (value) => ({ msgpack: packr.pack(toWire(value)) });
export const decode = (type, encoded, path) =>
  encoded?.msgpack?.length ? conform(type, packr.unpack(encoded.msgpack), path, true) : null;
