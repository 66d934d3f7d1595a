import * as v from "valibot";
import { requiredText } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";

/** The network service's PUT, which merges by field. */
export const update = {
  method: "PUT",
  mode: "sync",
  body: v.object({ name: v.nullish(requiredText), description: v.nullish(v.string()), tags: optionalTags }),
} as const;
