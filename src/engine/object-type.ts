import * as v from "valibot";
import { type Shape, tags as tagsShape } from "../api/shapes";
import type { Schema, Values } from "../framework";
import type { BoundSchema } from "./attributes";
import type { EntityDeclaration, Found, KeyedDeclaration } from "./declaration";
import { fieldIn, namesIn, replyFields, textIn } from "./fields";
import { attributeReader, readWith, shapeFrom, UnreadableField } from "./read-reply";
import { type TagFamily, visibleTags } from "./tag-families";

export type AnyFound = Found<Schema, unknown>;
export type AnyDeclaration = EntityDeclaration<Schema, unknown> & Partial<KeyedDeclaration<Schema, unknown>>;

/** A declaration as the engine works with it. Only a keyed one has `key`. */
export interface ObjectType extends AnyDeclaration {
  /** The declared ones, without tags and timeouts. */
  readonly attributes: BoundSchema;
  readonly identity: readonly string[];
  /** A keyed object's `id` is left empty here, since the reply may not have all of its key. */
  readonly shape: Shape<AnyFound>;
}

export function objectType(declaration: AnyDeclaration): ObjectType {
  const { route, key } = declaration;
  const inPath = namesIn(declaration.createPath ?? route.path);
  const declared: BoundSchema = declaration.attributes;
  const attributes = Object.fromEntries(
    Object.entries(declared).map(([name, attribute]) => {
      const sendAs = attribute.sendAs ?? (inPath.includes(name) ? false : undefined);
      // Otherwise a refresh would put a write-only value into state.
      const showDrift = attribute.showDrift ?? (`${name}_wo` in declared ? "ifSet" : undefined);
      const readAs = name === "id" && declaration.id ? false : attribute.readAs;
      return [name, { ...attribute, sendAs, readAs, showDrift }];
    }),
  );
  const identity = declaration.identity ?? key ?? [...inPath, "id"];
  const neverAdopt = Object.values(declared).some(({ returnedOnce }) => returnedOnce) || declaration.neverAdopt;
  return { ...declaration, attributes, identity, neverAdopt, shape: objectShape({ ...declaration, attributes }) };
}

function objectShape(type: AnyDeclaration & { attributes: BoundSchema }): Shape<AnyFound> {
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
      createdAt: textAt(type.route.createdField ?? "createdAt"),
      tags: type.tags ? tagsIn(reply, type.tags) : null,
      shown,
      extra: readWith(type.extra ?? NOTHING, reply),
    };
  });
}

const NOTHING = v.pipe(
  v.unknown(),
  v.transform(() => undefined),
);

/** One that is too large for a double arrives as text. */
const integerId = (json: unknown) => (Number.isSafeInteger(json) ? String(json) : undefined);

function tagsIn(reply: unknown, family: TagFamily) {
  const { field = "tags", unavailableField } = family;
  if (unavailableField && fieldIn(reply, unavailableField) === true) return null;
  return visibleTags(family, readWith(tagsShape, fieldIn(reply, field), field));
}

/** What tells a keyed object from the others of its type. */
export const keyOf = ({ key = [] }: ObjectType, known: Partial<Values>): string =>
  key.map((name) => textIn(known, name)).join("/");

export const isDeleted = ({ statuses }: ObjectType, { status }: AnyFound): boolean =>
  statuses?.deleted?.includes(status ?? "") === true;

/** Types that declare no statuses share these words. */
export const isBroken = ({ statuses }: ObjectType, { status }: AnyFound): boolean =>
  statuses ? statuses.failed.includes(status ?? "") : /^(error|failed)/i.test(status ?? "");

export const isUnfinished = ({ status }: AnyFound): boolean => /^(build|creating|pending)/i.test(status ?? "");

export const hasSettled = (type: ObjectType, found: AnyFound): boolean =>
  type.statuses ? [...type.statuses.ready, ...type.statuses.failed].includes(found.status ?? "") : !isUnfinished(found);
