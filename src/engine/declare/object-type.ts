// A declaration as the engine works with it, with all that follows from it filled in.
import type { Api } from "../../api/api";
import { type Shape, tags } from "../../api/shapes";
import type { Schema, Values } from "../../framework";
import { fieldIn, namesIn, replyFields, textIn } from "../codec/fields";
import { attributeReader, readWith, shapeFrom, UnreadableField } from "../codec/read-reply";
import { type TagFamily, visibleTags } from "../tags/families";
import type { BoundSchema } from "./attributes";
import type { ApiObject } from "./contexts";
import type { Declaration, EntityDeclaration, KeyedDeclaration } from "./declaration";

export type AnyObject = ApiObject<Schema, unknown>;
export type AnyDeclaration = EntityDeclaration<Schema, unknown> & Partial<KeyedDeclaration<Schema, unknown>>;

export interface ResourceType extends Declaration<Schema> {
  /** An entity has no key, and a run no path. */
  readonly key?: readonly string[];
  readonly path?: string;
  /** The declared ones, without tags and timeouts. */
  readonly attributes: BoundSchema;
  readonly identity: readonly string[];
}

export interface ObjectType extends AnyDeclaration, ResourceType {
  readonly path: string;
  readonly attributes: BoundSchema;
  /** A keyed object's `id` is left empty here, since the reply may not have all of its key. */
  readonly shape: Shape<AnyObject>;
}

export function objectType(declaration: AnyDeclaration): ObjectType {
  const { key } = declaration;
  const inPath = namesIn(declaration.createPath ?? declaration.path);
  const declared: BoundSchema = declaration.attributes;
  const attributes = Object.fromEntries(
    Object.entries(declared).map(([name, attribute]) => {
      const send = attribute.send ?? (inPath.includes(name) ? false : undefined);
      // Otherwise a refresh would put a write-only value into state.
      const showDrift = attribute.showDrift ?? (`${name}_wo` in declared ? "ifSet" : undefined);
      const read = name === "id" && key && !attribute.field ? false : attribute.read;
      const mayBeKept = (showDrift && attribute.mode === "optional" && !attribute.sensitive) || undefined;
      return [name, { ...attribute, send, read, showDrift, mayBeKept }];
    }),
  );
  const hasFixedKey = key?.length && key.every((name) => declared[name]?.mode !== "optional");
  const identity = key ? (hasFixedKey ? key : ["id"]) : [...inPath, "id"];
  return { ...declaration, attributes, identity, shape: objectShape({ ...declaration, attributes }) };
}

function objectShape(type: AnyDeclaration & { attributes: BoundSchema }): Shape<AnyObject> {
  const { id, ...others } = type.attributes;
  const readable = Object.entries(type.key ? type.attributes : others).filter(([, { returnedOnce }]) => !returnedOnce);
  const readAttributes = attributeReader(Object.fromEntries(readable));
  const [idField = "id"] = id ? replyFields("id", id) : [];
  return shapeFrom((reply) => {
    const textAt = (field: string) => {
      const json = fieldIn(reply, field);
      return (typeof json === "string" && json) || null;
    };
    const ownId = type.key ? "" : (textAt(idField) ?? integerId(fieldIn(reply, idField)));
    if (ownId === undefined) throw new UnreadableField(idField);
    const shown = type.key ? readAttributes(reply) : { ...readAttributes(reply), id: ownId };
    return {
      id: ownId,
      name: textIn(shown, type.nameAttribute ?? "name"),
      status: textAt("status"),
      createdAt: textAt("createdAt") ?? textAt("startedAt"),
      tags: type.tags ? tagsInReply(reply, type.tags) : null,
      shown,
      extra: type.extra && readWith(type.extra, reply),
    };
  });
}

/** One that is too large for a double arrives as text. */
const integerId = (json: unknown) => (Number.isSafeInteger(json) ? String(json) : undefined);

function tagsInReply(reply: unknown, family: TagFamily) {
  const { field = "tags", unavailableField } = family;
  if (unavailableField && fieldIn(reply, unavailableField) === true) return null;
  return visibleTags(family, readWith(tags, fieldIn(reply, field), field));
}

/** What tells a keyed object from the others of its type. */
export const keyOf = ({ key = [] }: ObjectType, known: Partial<Values>): string =>
  key.flatMap((name) => textIn(known, name) ?? []).join("/");

/** An entity's ID, or any other object's key. */
export const idOf = (type: ObjectType, known: Partial<Values>): string =>
  type.key ? keyOf(type, known) : (textIn(known, "id") ?? "");

/** The `id` attribute of a keyed object, unless replies have it. What a tenant has just one of goes by the tenant's. */
export const keyedId = (type: ObjectType, known: Partial<Values>, api: Api): Partial<Values> =>
  type.key && type.attributes.id?.read === false ? { id: keyOf(type, known) || api.connection.tenantId } : {};

/** Whether one PUT both makes the object and changes it. That takes every argument each time. */
export const isPutWhole = ({ key, createPath }: ObjectType): boolean => key !== undefined && createPath === undefined;

/** Types that declare no statuses share these words. */
export const isBroken = ({ statuses }: ObjectType, { status }: AnyObject): boolean =>
  statuses ? statuses.failed.includes(status ?? "") : /^(error|failed)/i.test(status ?? "");

export const isUnfinished = ({ status }: AnyObject): boolean => /^(build|creating|pending)/i.test(status ?? "");

export const hasSettled = (type: ObjectType, found: AnyObject): boolean =>
  isBroken(type, found) || (type.statuses?.ready?.includes(found.status ?? "") ?? !isUnfinished(found));
