// What a service is declared with. docs/architecture.md shows how.
export {
  type Attribute,
  bool,
  type Config,
  type Draft,
  Failure,
  type Input,
  isBlank,
  isKnown,
  listOf,
  mapOf,
  nullable,
  number,
  object,
  type Plan,
  type State,
  type Stored,
  setOf,
  slot,
  spelled,
  string,
  UNKNOWN,
} from "../framework";
export {
  computed,
  createdAt,
  defaulted,
  identifier,
  KEEP,
  nullableString,
  optional,
  optionalComputed,
  parentId,
  required,
  updatedAt,
} from "./attributes";
export { catalog, catalogLookup, mustExist, notOffered, verifyZone } from "./catalog";
export { lengthBetween, matching, notEmpty, oneOf, wholeNumber } from "./checks";
export type {
  Created,
  Deletion,
  Found,
  InferredLimit,
  Objection,
  Reading,
  Target,
  Update,
  Writing,
} from "./declaration";
export { checkDuration, parseDuration } from "./duration";
export { checkId, hasId, idType, sameIds } from "./ids";
export { lookup, nearestHint, requireOneSelector, theOneNamed } from "./lookup";
export { asComputed, lookupOf } from "./lookup-of";
export { entity, keyed } from "./object-resource";
export { shapeOf } from "./read-reply";
export { isRefusal } from "./refusals";
export { looseTags, strictTags, type TagFamily } from "./tag-families";
export { allTimeouts } from "./timeouts";
export { writeOnlyTwin, writeOnlyVersion } from "./write-only";
