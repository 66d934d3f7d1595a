// What a resource, data source, ephemeral resource, action or function is declared with.

export { type Action, action } from "./action";
export {
  type Attribute,
  block,
  blocks,
  computed,
  defaulted,
  optional,
  optionalComputed,
  required,
  type Schema,
  writeOnly,
} from "./attributes";
export type { Context, Log } from "./context";
export { type AnyDataSource, type DataSource, dataSource } from "./data-source";
export { type At, Failure, type Report } from "./diagnostics";
export {
  type AnyEphemeralResource,
  type EphemeralResource,
  ephemeralResource,
  type Opened,
} from "./ephemeral-resource";
export { listing } from "./listing";
export { openPrivateState, type PrivateState, planNote, type Slot, slot } from "./private-state";
export { combineServices, provider, type Service } from "./provider";
export { parameter, providerFunction } from "./provider-function";
export {
  type AnyResource,
  type ApplyContext,
  type Change,
  type Draft,
  type MoveSource,
  type ReadContext,
  type Resource,
  type ResourceContext,
  resource,
} from "./resource";
export {
  type AnyType,
  bool,
  dynamic,
  listOf,
  mapOf,
  nullable,
  number,
  object,
  setOf,
  spelled,
  string,
  type Type,
  unorderedListOf,
} from "./types";
export {
  DYNAMIC_TYPE,
  type Dynamic,
  isBlank,
  isDynamic,
  isKnown,
  isList,
  isMap,
  isObject,
  type Known,
  UNKNOWN,
  type Unknown,
  type Value,
  type Values,
} from "./value";
export type { Config, Input, Name, Observed, Plan, State, Stored } from "./views";
