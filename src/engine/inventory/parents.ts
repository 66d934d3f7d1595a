// Under which objects a type's own are found. It follows from the paths, and from what their attributes reference.

import type { Values } from "../../framework";
import { namesIn, pick, textIn } from "../codec/fields";
import { type TypeName, typeNamesIn } from "../declare/attributes";
import type { ObjectType } from "../declare/object-type";
import { listScope } from "../read/store";

/** The attributes that must be known before anything of a type can be read. The last one names the parent. */
export const scopeOf = (type: ObjectType): readonly string[] =>
  type.list ? listScope(type) : [...new Set([...namesIn(type.path), ...(type.key ?? [])])];

/** None for a type whose objects are directly in the tenant. */
export const parentTypesOf = (type: ObjectType): readonly TypeName[] =>
  typeNamesIn(type.attributes[scopeOf(type).at(-1) ?? ""]?.references);

/** The attribute by which other objects name one of this type. */
export const referenceAttribute = ({ key }: ObjectType): string => key?.at(-1) ?? "id";

/** The values of a child's scope. A parent has the same names for its own parents. */
export function placeUnder(type: ObjectType, parentType: ObjectType, parent: Partial<Values>): Partial<Values> {
  const scope = scopeOf(type);
  return { ...pick(parent, scope), [scope.at(-1) ?? ""]: textIn(parent, referenceAttribute(parentType)) };
}
