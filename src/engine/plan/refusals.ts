// Changes that are sure to fail. Nothing is written or destroyed for one.

import * as v from "valibot";
import { Failure, isKnown, type PrivateState, planNote, type Schema, type Values } from "../../framework";
import { isAsSent } from "../codec/compare";
import { valueIn } from "../codec/fields";
import type { Objection, Planning } from "../declare/contexts";
import type { ResourceType } from "../declare/object-type";
import { withArticle } from "../provider/explain";

/** Tells the apply that its update was refused, where the plan only warned. */
const refusedUpdate = planNote(
  "refusal_v1",
  v.object({ summary: v.string(), detail: v.string(), at: v.optional(v.string()) }),
);

/** A destroy begins with an ordinary plan, unless there is nothing to refresh. */
export const TO_DESTROY = "To destroy it, undo the change first, or run terraform destroy -refresh=false.";

export function refuse({ noun }: ResourceType, objection: Objection<Schema>, planning: Planning<Schema>) {
  const { summary, detail, at } = objection;
  const { privateState, provider, error, warn } = planning;
  const action = planning.action();
  if (action === "create") return error(summary, detail, at);
  if (provider.platform.strictReplacement) {
    const waysOut =
      action === "update"
        ? `This stops -replace too, since Terraform plans the change first. To replace the ${noun} all the same, run terraform taint on it.`
        : `This plan would destroy the ${noun} and then fail to make the new one. If the check is wrong, set strict_replacement = false on the provider.`;
    return error(summary, `${detail}\n\n${waysOut} ${TO_DESTROY}`, at);
  }
  if (action === "replace") return warn(summary, detail, at);
  privateState.set(refusedUpdate, privateState.get(refusedUpdate) ?? objection);
  warn(summary, `Apply will fail. ${detail}`, at);
}

export function throwObjection({ summary, detail, at }: Objection<Schema>): never {
  throw new Failure(summary, detail, at);
}

export function throwIfUpdateIsRefused(privateState: PrivateState): void {
  const objection = privateState.get(refusedUpdate);
  if (objection) throwObjection(objection);
}

/** The changes to attributes that the platform cannot change in place, and that are not worth a replacement. */
export function unchangeableChanges(type: ResourceType, prior: Values, planned: Values): Objection<Schema>[] {
  return Object.entries(type.attributes).flatMap(([name, attribute]) => {
    const { unchangeable, sensitive } = attribute;
    const before = valueIn(prior, name);
    const after = valueIn(planned, name);
    // State without the value shows no change. The apply then asks the platform.
    const isUndecided = before === null && attribute.mode !== "optional";
    if (!unchangeable || isUndecided || !isKnown(after) || isAsSent(attribute, before, after)) return [];
    const canQuote = !sensitive && typeof before !== "object";
    const cure = canQuote ? `It is ${JSON.stringify(before)}. Put that back` : "Put the old value back";
    const summary = `${withArticle(type.noun)}'s ${name} cannot be changed`;
    return { summary, detail: `${cure}; ${unchangeable}.`, at: name };
  });
}
