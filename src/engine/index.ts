// The only way into the engine for a service. docs/architecture.md shows how to declare a type.
export type {
  Attribute,
  Config,
  Context,
  Input,
  Name,
  Plan,
  PrivateState,
  Report,
  Schema,
  State,
  Stored,
  Unknown,
  Values,
} from "../framework";
export {
  action,
  blocks,
  bool,
  dataSource,
  Failure,
  isBlank,
  isKnown,
  listOf,
  mapOf,
  nullable,
  number,
  object,
  planNote,
  setOf,
  slot,
  spelled,
  string,
  UNKNOWN,
  unorderedListOf,
} from "../framework";
export { replacements } from "../framework/replacements";
export { checkWith, HOLDS_SECRET, probeOf } from "./check/probe";
export { isAsSent } from "./codec/compare";
export { fieldIn, fillPath, isJsonObject, textIn } from "./codec/fields";
export { shapeOf } from "./codec/read-reply";
export { type Body, partialBody, wholeBody } from "./codec/request-body";
export * from "./declare/attributes";
export * from "./declare/checks";
export type * from "./declare/contexts";
export type * from "./declare/declaration";
export * from "./declare/duration";
export { allTimeouts, limitFor, type Verb } from "./declare/timeouts";
export { writeOnlyTwin, writeOnlyVersion } from "./declare/write-only";
export type { Inventory } from "./inventory";
export * from "./inventory/export-rules";
export type * from "./inventory/objects";
export { referenceAttribute } from "./inventory/parents";
export { entity } from "./kinds/entity";
export { keyed } from "./kinds/keyed";
export type { ObjectResource } from "./kinds/object-resource";
export { outcome, type Running, run } from "./kinds/run";
export { setting } from "./kinds/setting";
export * from "./lookups/catalog";
export { ephemeralLookup, lookup, nearestHint, requireOneSelector, theOneNamed } from "./lookups/lookup";
export { asComputed, lookupOf } from "./lookups/lookup-of";
export { temporaryCredential } from "./lookups/temporary-credential";
export { recordConfirmed } from "./plan/confirmed";
export { needsDeleted } from "./plan/same-plan";
export { withApi } from "./provider/boundary";
export { importCommands, labelOf, withArticle } from "./provider/explain";
export { type PlatformProvider, perRun } from "./provider/platform";
export { findOrRefuseHomeTenant } from "./read/home-tenant";
export { OtherType } from "./read/judge";
export { oncePerRun } from "./read/once-per-run";
export { MAX_DEFAULTS, problemWith } from "./tags/default-tags";
export { looseTags, strictTags, type TagFamily, visibleTags } from "./tags/families";
export * from "./tags/tags";
export { releaseKey } from "./tracking/claim";
export { isPendingCreate } from "./tracking/pending-id";
export * from "./values/addresses";
export * from "./values/ids";
export * from "./values/json";
export * from "./values/names";
export { withLock } from "./write/locks";
export { isRefusal, withRetries } from "./write/retries";

/** Only the `export` command needs it, so no other launch loads it. */
export const loadInventory = () => import("./inventory");
