import * as v from "valibot";
import { type Call, show, type Wire } from "../http/call";
import type { Stored } from "../platform/records";
import { parse, requiredText } from "../platform/refusal";
import { networkTags, optionalTags } from "../platform/tags";
import { amend } from "../platform/tenant";

export const updateSchema = v.object({
  name: v.nullish(requiredText),
  description: v.nullish(v.string()),
  tags: optionalTags,
});

/** The network service's PUT, which merges by field. */
export function update<T extends Stored>(call: Call, record: T, wire: Wire<T>): Response {
  amend(call.tenant, record, networkTags, parse(updateSchema, call.body));
  return show(call, record, wire);
}
