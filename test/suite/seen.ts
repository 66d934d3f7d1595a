import { expect } from "vitest";
import { tagsOn } from "../support/in-process";
import { isOpaque, mapValues } from "../support/in-process/values";
import { withUuids } from "../support/vendor-state";

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
/** Either spelling of an ID, and any line ending, give the same value. */
export const plain = (value) => JSON.parse(withUuids(JSON.stringify(value ?? null)).replaceAll("\\r\\n", ""));

export const pick = (object, wanted) => Object.fromEntries(Object.entries(object).filter(([name]) => wanted(name)));
/** The arguments that state keeps. */
export const storedValues = ({ schema }, values) => pick(values, (name) => !schema.attributes[name].writeOnly);

/** Whether a field of the mock's object holds a value of the configuration. */
function holds(field, value, type) {
  if (isOpaque(value)) return field === value;
  if (type.kind === "object") {
    const fieldFor = (name) => field?.[camelCase(name)] ?? field?.[name] ?? null;
    return Object.keys(value).every((name) => holds(fieldFor(name), value[name], type.attributes[name].type));
  }
  // The API leaves out an empty collection.
  if (field === null) return Object.keys(value).length === 0;
  if (isOpaque(field) || Array.isArray(field) !== Array.isArray(value)) return false;
  const own = type.kind === "map" ? tagsOn({ tags: field }) : field;
  if (Object.keys(own).length !== Object.keys(value).length) return false;
  if (type.kind === "set") return value.every((element) => own.some((each) => holds(each, element, type.of)));
  return Object.keys(value).every((key) => holds(own[key] ?? null, value[key], type.of));
}

const fieldsOf = (object) =>
  isOpaque(object) ? [] : Object.values(object).flatMap((field) => [field, ...fieldsOf(field)]);

/**
 * An update has reached the mock if the field of the same name holds the new value. With no such field, more of the
 * object's fields must hold it than did before.
 */
export function expectSeen(typeCase, name, value, { before, after }) {
  if (typeCase.seen[name]) return expect(plain(typeCase.seen[name](after)), name).toEqual(plain(value));
  const isHeld = (field) => holds(field ?? null, plain(value), typeCase.schema.attributes[name].type);
  const objects = mapValues({ before, after }, plain);
  const count = (object) => fieldsOf(object).filter(isHeld).length;
  const field = camelCase(name);
  const seen =
    field in objects.before || field in objects.after
      ? isHeld(objects.after[field]) && !isHeld(objects.before[field])
      : count(objects.after) > count(objects.before);
  const advice = `If the mock shows it in another form, give the case a \`seen.${name}\``;
  expect(seen, `${name} = ${JSON.stringify(value)} is not new in ${JSON.stringify(after)}. ${advice}`).toBe(true);
}
