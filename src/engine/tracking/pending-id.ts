// A create that has no ID yet is stored with its operation in place of one. That is in `id`, not in private state,
// because Terraform does not hand a tainted object's private state to its delete.

import type { Values } from "../../framework";
import { textIn } from "../codec/fields";

const PREFIX = "operation:";
/** Stands for a create that got no answer, when looking for its object failed as well. */
export const UNANSWERED = PREFIX;

export const pendingId = (operationId: string) => PREFIX + operationId;
export const isPendingCreate = (stored: Partial<Values>): boolean => textIn(stored, "id")?.startsWith(PREFIX) === true;
export const operationOf = (stored: Values) => textIn(stored, "id")?.slice(PREFIX.length) ?? "";
