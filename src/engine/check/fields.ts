// Finds fields that replies should have and do not. A field of the wrong type already fails when a reply is read.
import { distance } from "fastest-levenshtein";
import { fieldIn, isJsonObject, namesIn, replyFields } from "../codec/fields";
import type { ObjectType } from "../declare/object-type";

const plain = (field: string) => field.replace(/[_-]/g, "").toLowerCase();

export function missingFields(type: ObjectType, replies: readonly unknown[]): string[] {
  const inPath = namesIn(type.path);
  const expected = Object.entries(type.attributes).map(([name, attribute]) => ({
    fields: attribute.returnedOnce ? [] : replyFields(name, attribute),
    // The API leaves out whatever is empty, so only these must be there.
    isNeeded:
      !inPath.includes(name) &&
      attribute.absent === undefined &&
      attribute.showDrift !== "never" &&
      (attribute.mode === "required" || name === "status" || name === "created_at"),
  }));
  if (type.tags) expected.push({ fields: [type.tags.field ?? "tags"], isNeeded: false });

  const known = new Set(expected.flatMap(({ fields }) => fields.map((field) => field.split(".")[0])));
  const unknown = [...new Set(replies.filter(isJsonObject).flatMap(Object.keys))].filter((field) => !known.has(field));
  return expected.flatMap(({ fields, isNeeded }) => {
    const [field] = fields;
    if (!field || replies.some((reply) => fields.some((one) => fieldIn(reply, one) !== undefined))) return [];
    const isAlike = (other: string) =>
      plain(other) === plain(field) ||
      (isNeeded &&
        (plain(other).includes(plain(field)) || plain(field).includes(plain(other)) || distance(other, field) <= 2) &&
        other !== "id");
    const renamed = unknown.find(isAlike);
    if (renamed) return [`${field} is missing, and may now be ${renamed}`];
    return isNeeded ? [`${field} is missing`] : [];
  });
}

/** A list without its usual field reads as empty, so a new name for that field would go unnoticed. */
export function renamedListField(key: string, otherLists: readonly string[], reply: unknown): string[] {
  if (!isJsonObject(reply) || key in reply || "id" in reply) return [];
  const other = Object.keys(reply).find((field) => Array.isArray(reply[field]) && !otherLists.includes(field));
  return other ? [`the list's ${key} is missing, and may now be ${other}`] : [];
}
