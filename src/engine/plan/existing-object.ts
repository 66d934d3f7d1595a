import * as v from "valibot";
import { planNote } from "../../framework";

/**
 * Terraform plans a replacement twice, the second time as if it were a plain create. Under -replace the first plan looks
 * like an update. So each plan of an object that exists leaves this note, and a create that finds it is a replacement.
 */
export const existingObject = planNote(
  "existing_v1",
  v.object({
    id: v.nullable(v.string()),
    label: v.string(),
    isProtected: v.boolean(),
    /** The first plan found a reason to replace it, and has said what that loses. */
    isReplaced: v.boolean(),
  }),
);
