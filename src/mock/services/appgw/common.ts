// What all kinds under a gateway share.
import { RE2JS } from "re2js";
import * as v from "valibot";
import type { Call, Routes } from "../../http/call";
import type { Store } from "../../kind/store";
import { newRecord, type Stored } from "../../platform/record";
import { notRouted, orRefusal, parse, Refusal, raise, wholeNumber } from "../../platform/refusal";
import { passes } from "../../platform/request-pattern";
import { optionalTags, strictTags, type Tags } from "../../platform/tags";
import { perTenant, type Tenant } from "../../platform/tenant";
import { shownTags } from "../../platform/wire";
import type { Child, Fields, Gateway } from "./records";
import { settings } from "./settings";

export const GATEWAY = "/application-gateways/:gateway";
export const POLICY = `${GATEWAY}/waf-policies/:policy`;

export const badRequest = (message: string) => new Refusal(400, "INVALID_REQUEST", message);

export function refuseIf(condition: unknown, message: string): void {
  if (condition) throw badRequest(message);
}

export function readBody<Schema extends v.GenericSchema>(schema: Schema, body: unknown): v.InferOutput<Schema> {
  const input = orRefusal(() => parse(schema, body));
  return input instanceof Refusal ? raise(badRequest(input.message)) : input;
}

function guard({ tenant }: Call): void {
  if (!settings.of(tenant).appgwEntitled)
    throw new Refusal(403, "feature_not_enabled", "application gateways are not enabled for this tenant");
}

export const guarded = (routes: Routes): Routes =>
  Object.fromEntries(
    Object.entries(routes).map(([route, handle]) => [
      route,
      (call: Call) => {
        guard(call);
        return handle(call);
      },
    ]),
  );

export const untagged = { guard, badBody: badRequest };
export const tagged = { ...untagged, tagRules: strictTags };

/** The server reads 0 and null as "unset". */
export const unsetOr = (min: number, max: number) =>
  v.pipe(
    v.nullish(v.number()),
    v.transform((value) => value || undefined),
    v.optional(wholeNumber(min, max)),
  );
export const isRe2 = (pattern: string) => passes(() => RE2JS.compile(pattern));
export const portNumber = wholeNumber(1, 65_535);
export const textList = v.nullish(v.array(v.string()), []);
export const headerName = v.pipe(v.string(), v.regex(/^[\w!$%&*+.^`|~-]+$/, "is not a header name"));

const clock = perTenant(() => ({ microseconds: 0 }));

/** In microseconds, and later with every call. */
export function preciseTime(tenant: Tenant): string {
  const last = clock(tenant);
  last.microseconds = Math.max(last.microseconds + 1, (Date.now() + tenant.settings.clockSkew) * 1000);
  const fraction = String(last.microseconds % 1000).padStart(3, "0");
  return new Date(Math.floor(last.microseconds / 1000)).toISOString().replace("Z", `${fraction}Z`);
}

export function raiseGeneration(gateway: Gateway): void {
  gateway.configGeneration++;
  gateway.childWrittenAt = Date.now();
}

/** Call it once nothing more can be refused. */
export function newChild(tenant: Tenant, gateway: Gateway, labels: { name?: string; tags?: Tags }) {
  raiseGeneration(gateway);
  return { ...newRecord(tenant, "active", labels), writtenAt: preciseTime(tenant) };
}

export function raiseOnRemove<T extends Stored>(children: Store<T>, gatewayOf: (child: T) => Gateway): void {
  children.onRemove((_tenant, child) => raiseGeneration(gatewayOf(child)));
}

export const childWire = (child: Child) => ({
  tags: shownTags(child),
  createdAt: child.createdAt,
  updatedAt: child.writtenAt,
});

export const tagsOnlyUpdate = {
  method: "PATCH",
  body: v.strictObject({ tags: optionalTags }),
  apply(child: Child, _input: object, { tenant }: Call) {
    child.writtenAt = preciseTime(tenant);
  },
} as const;

/** A list that the platform is only thought to have. */
export const inferredList = (key: string) =>
  ({
    key,
    paging: "none",
    totalKey: null,
    extra: ({ tenant }: Call) => (settings.of(tenant).appgwChildLists ? {} : raise(notRouted())),
  }) as const;

/** A control patch that sets these of a record's `fields`, unchecked. */
export const fieldPatch = (names: readonly string[]) => ({
  body: v.object(v.entriesFromList(names, v.optional(v.unknown()))),
  apply(record: { fields: Fields }, input: Fields) {
    Object.assign(record.fields, input);
  },
});
