import * as v from "valibot";
import { droppedKeys } from "./dropped-keys";
import { ID_FORMATS } from "./ids";
import { milliseconds, parse, wholeNumber } from "./refusal";
import { tagMap, tenantDefaultTags } from "./tags";

/** A setting with its default, and the line that `GET /_mock/help` shows for it. */
export function setting<Schema extends v.GenericSchema>(
  schema: Schema,
  initial: v.InferInput<Schema>,
  description: string,
) {
  const optional: v.GenericSchema<v.InferInput<Schema> | undefined, v.InferOutput<Schema>> = v.optional(
    schema,
    () => initial,
  );
  return { schema: optional, initial, description };
}

export const toggle = (initial: boolean, description: string) => setting(v.boolean(), initial, description);
export const duration = (initial: number, description: string) => setting(milliseconds, initial, description);
/** The first of `values` is the default. */
export const choice = <const Value extends string>(values: readonly [Value, ...Value[]], description: string) =>
  setting<v.GenericSchema<Value>>(v.picklist(values), values[0], description);

export const count = wholeNumber(0, Number.MAX_SAFE_INTEGER);

export type Declarations = Record<string, { schema: v.GenericSchema; initial: unknown; description: string }>;
type Values<Declared extends Declarations> = { [Name in keyof Declared]: v.InferOutput<Declared[Name]["schema"]> };

const CENTURY = 100 * 365 * 86_400_000;

export const CORE_SETTINGS = {
  seed: setting(v.nullable(v.pipe(v.number(), v.integer())), null, "Makes IDs and tokens repeatable."),
  latency: duration(0, "Delay before each API request is handled."),
  operationTime: duration(50, "Time that an operation takes."),
  readLag: duration(0, "Every GET of an object or a list shows what was true this long ago."),
  listLag: duration(0, "Lists show what was true this long ago, if that is longer than readLag."),
  pageSize: setting(v.nullable(wholeNumber(1, Number.MAX_SAFE_INTEGER)), null, "Turns paging on, with this many rows."),
  clockSkew: setting(wholeNumber(-CENTURY, CENTURY), 0, "Added to every timestamp in the API's answers."),
  defaultIdFormat: choice(ID_FORMATS, "Spelling of IDs without a Frostmoln-Id-Format header."),
  versionFloor: setting(
    v.nullable(v.pipe(v.string(), v.regex(/^\d+\.\d+\.\d+$/, "must be like 0.40.0"))),
    null,
    "A lower X-FM-Provider-Version gets 426.",
  ),
  tenantDefaultTags: setting(tagMap, {}, "Copied onto each new object, until a tenant writes a set of its own."),
  dropKeys: setting(droppedKeys, [], "Keys of request bodies that are ignored: each a key, or {key, method, path}."),
  respell: toggle(false, "The API answers in other spellings and orders that mean the same."),
  absentKeys: choice(
    ["reset", "keep"],
    "What a PUT of a balancer's part, a DNS zone or a record does to an optional value that it leaves out.",
  ),
  keyGrantedByPolicy: toggle(false, "A slow write made with an API key gets 403 policy_granted_not_supported."),

  refusalStyle: choice(
    ["contract", "reply", "operation"],
    "Whether a slow write is refused at once or in its operation.",
  ),
  errorCodeInText: toggle(false, "Failed operations have their code within error, and no errorCode."),
  directReplies: toggle(false, "Slow writes take effect at once, and answer 200, 201 or 204."),
  oddOperationIds: toggle(false, "Operation IDs hold characters that need escaping in a path."),
  omitOperationIds: toggle(false, "A 202 carries no operationId."),

  eventStream: choice(["on", "refuse", "drop"], "refuse answers 503. drop sends no resource frame."),
  eventSlots: setting(v.nullable(count), null, "Streams that may be open at once."),
  eventLifetime: duration(300_000, "Time until the mock ends a stream."),
  eventKeepalive: setting(v.pipe(milliseconds, v.minValue(1)), 15_000, "Idle time before a keepalive comment."),
  oddEventTypes: toggle(false, "Events spell resourceType otherwise than operations do."),

  tokenLifetime: duration(1_800_000, "Lifetime of new access tokens."),
  rotateRefreshTokens: toggle(true, "With false, a refresh gives no new refresh token."),
  sendExpiresIn: toggle(true, "With false, a refresh gives no expires_in."),
};

export type CoreSettings = Values<typeof CORE_SETTINGS> & { quota: Partial<Record<string, number>> };
/** The rest belong to the services. */
export type Settings = CoreSettings & Record<string, unknown>;
export type SettingsInput = Partial<Settings>;

/** A service's own settings. List the result in its `service()`, and read them with `.of(tenant)`. */
export function serviceSettings<Declared extends Declarations>(declared: Declared) {
  return { declared, of: (tenant: { settings: Settings }) => tenant.settings as Values<Declared> };
}

export function quotaSetting(names: string[]) {
  const caps = v.strictObject(v.entriesFromList(names, v.optional(count)));
  return setting(caps, {}, `Caps on ${names.join(", ")}.`);
}

/** Gives the function that checks settings and fills in their defaults. */
export function settingsReader(declared: Declarations): (input: unknown) => Settings {
  const schema = v.strictObject(
    Object.fromEntries(Object.entries(declared).map(([name, each]) => [name, each.schema])),
  );
  return (input) => {
    const settings = parse(schema, input) as Settings;
    tenantDefaultTags(settings.tenantDefaultTags);
    return settings;
  };
}
