import * as v from "valibot";
import { ID_FORMATS } from "./ids";
import { milliseconds, parse, wholeNumber } from "./refusal";
import { tagMap, tenantDefaultTags } from "./tags";

const off = v.optional(v.boolean(), false);
const on = v.optional(v.boolean(), true);
const count = wholeNumber(0, Number.MAX_SAFE_INTEGER);
const cap = v.optional(count);
const CENTURY = 100 * 365 * 86_400_000;

const settingsSchema = v.strictObject({
  seed: v.optional(v.nullable(v.pipe(v.number(), v.integer())), null),
  latency: v.optional(milliseconds, 0),
  operationTime: v.optional(milliseconds, 50),
  pageSize: v.optional(v.nullable(wholeNumber(1, Number.MAX_SAFE_INTEGER)), null),
  clockSkew: v.optional(wholeNumber(-CENTURY, CENTURY), 0),
  defaultIdFormat: v.optional(v.picklist(ID_FORMATS), "uuid"),
  versionFloor: v.optional(v.nullable(v.pipe(v.string(), v.regex(/^\d+\.\d+\.\d+$/, "must be like 0.40.0"))), null),
  tenantDefaultTags: v.optional(tagMap, {}),
  quota: v.optional(
    v.strictObject({ instances: cap, vcpus: cap, vpcs: cap, publicIps: cap, volumes: cap, routesPerVpc: cap }),
    {},
  ),

  refusalStyle: v.optional(v.picklist(["contract", "reply", "operation"]), "contract"),
  errorCodeInText: off,
  directReplies: off,
  oddOperationIds: off,

  eventStream: v.optional(v.picklist(["on", "refuse", "drop"]), "on"),
  eventSlots: v.optional(v.nullable(count), null),
  eventLifetime: v.optional(milliseconds, 300_000),
  eventKeepalive: v.optional(v.pipe(milliseconds, v.minValue(1)), 15_000),

  tokenLifetime: v.optional(milliseconds, 1_800_000),
  rotateRefreshTokens: on,
  sendExpiresIn: on,

  guestFailsToBoot: off,
  uniqueNames: off,
  userDataLimit: v.optional(v.nullable(count), 65_535),

  sendAttachment: on,
  stampVpcs: on,
  gatewayPoolExhausted: off,
  routing: v.optional(v.picklist(["on", "off", "unavailable", "noInternet", "unreadable"]), "on"),
  routeWriteTime: v.optional(milliseconds, 0),
});

export type Settings = v.InferOutput<typeof settingsSchema>;
export type SettingsInput = v.InferInput<typeof settingsSchema>;

export function readSettings(input: unknown): Settings {
  const settings = parse(settingsSchema, input);
  tenantDefaultTags(settings.tenantDefaultTags);
  return settings;
}
