import type { Context } from "hono";
import * as v from "valibot";
import type { Cloud } from "../cloud";
import { ID_FORMATS, speller } from "../platform/ids";
import { invalid, parse, raise } from "../platform/refusal";

export interface ControlEnv {
  Bindings: { cloud: Cloud; body: unknown; reset(): void };
}

const querySchema = v.strictObject({
  tenant: v.optional(v.string(), "home"),
  idFormat: v.optional(v.picklist(ID_FORMATS), "public"),
});

export function scopeOf({ env: { cloud }, req }: Context<ControlEnv>) {
  const query = parse(querySchema, req.query());
  const tenant =
    cloud.tenants.find(({ name }) => name === query.tenant) ??
    cloud.findTenant(query.tenant) ??
    raise(invalid("tenant", "must be home, other, or the ID of either"));
  return { tenant, spell: speller(query.idFormat) };
}

export function bodyOf({ env: { body = {} } }: Context<ControlEnv>): Record<string, unknown> {
  if (typeof body !== "object" || body === null || Array.isArray(body)) throw invalid("body", "must be a JSON object");
  return { ...body };
}
