import * as v from "valibot";
import type { Cloud } from "../cloud";
import { ID_FORMATS, type Spell, speller } from "../platform/ids";
import { invalid, parse, raise } from "../platform/refusal";
import type { Reply } from "../platform/reply";
import type { Tenant } from "../platform/tenant";

export interface ControlRequest {
  cloud: Cloud;
  path: string;
  params: string[];
  query: Record<string, string>;
  body: unknown;
  reset(): void;
}

export type ControlRoutes = Record<string, (request: ControlRequest) => Reply | Promise<Reply>>;

/** A control request about the objects of one tenant. */
export interface ControlCall {
  tenant: Tenant;
  spell: Spell;
  params: string[];
  body: Record<string, unknown>;
}

/** By "METHOD /path", under `/_mock`. */
export type ObjectRoutes = Record<string, (call: ControlCall) => Reply>;

const querySchema = v.strictObject({
  tenant: v.optional(v.string(), "home"),
  idFormat: v.optional(v.picklist(ID_FORMATS), "public"),
});

export function scopeOf({ cloud, query: given }: ControlRequest) {
  const query = parse(querySchema, given);
  const tenant =
    cloud.tenants.find(({ name }) => name === query.tenant) ??
    cloud.findTenant(query.tenant) ??
    raise(invalid("tenant", "must be home, other, or the ID of either"));
  return { tenant, spell: speller(query.idFormat) };
}

export function bodyOf({ body = {} }: ControlRequest): Record<string, unknown> {
  if (typeof body !== "object" || body === null || Array.isArray(body)) throw invalid("body", "must be a JSON object");
  return { ...body };
}
