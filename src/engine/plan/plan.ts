import type { Context, Draft, Report, ResourceContext, Schema, Values } from "../../framework";
import { textIn } from "../codec/fields";
import type { Planning } from "../declare/contexts";
import type { ResourceType } from "../declare/object-type";
import { askIfPossible } from "../provider/boundary";
import { labelOf } from "../provider/explain";
import type { PlatformProvider } from "../provider/platform";
import { planTags } from "../tags/tags";
import { adoptConfirmed } from "./confirmed";
import { existingObject } from "./existing-object";
import { dropKept, keepImported } from "./imported";
import { deferUnknownValues, isProtected, protectedFrom, reportLoss } from "./protection";
import { refuse, throwObjection, unchangeableChanges } from "./refusals";
import { verifyNewObject, warnOfUncheckedValues } from "./replacement";
import { notePlannedDelete, notePlannedKey } from "./same-plan";

/** The order in which every resource is planned. */
export async function planResource(
  type: ResourceType,
  draft: Draft<Schema>,
  context: ResourceContext<Schema, PlatformProvider> & Report,
): Promise<void> {
  const { prior, planned } = draft;
  const { privateState } = context;
  const replaced = prior ? undefined : privateState.get(existingObject);
  const planning: Planning<Schema> = {
    ...draft,
    ...context,
    action: () => (replaced || draft.replacedBy().length > 0 ? "replace" : prior ? "update" : "create"),
    replaces: (name) => draft.replacedBy().includes(name),
    refuse: (objection) => refuse(type, objection, planning),
    ask: (question) => askIfPossible(context, question),
    takeOnTrust(names, summary, detail) {
      const trusted = names.filter(planning.replaces);
      for (const name of trusted) draft.adopt(name);
      if (trusted.length > 0) context.warn(summary, detail, trusted[0]);
    },
  };

  deferUnknownValues(type, planning);
  adoptConfirmed(planning);
  const kept = keepImported(planning);
  if (type.tags) planTags(type.tags, planning);
  await type.plan?.(planning);
  if (!prior) notePlannedKey(type, planned, context);

  const isReplaced = planning.action() === "replace";
  const existing = prior
    ? {
        id: textIn(prior, "id"),
        label: labelOf(type, prior),
        isProtected: isProtected(prior) || isProtected(planned),
        isReplaced,
      }
    : replaced;
  privateState.set(existingObject, existing);
  if (prior && !isReplaced) unchangeableChanges(type, prior, planned).forEach(planning.refuse);
  if (!existing || !isReplaced) return;

  if (existing.isProtected) throwObjection(protectedFrom("replaced", existing.label));
  dropKept(kept, existing.label, planning);
  notePlannedDelete(type, existing.id, context);
  if (prior) {
    type.planDestroy?.(prior, { warn: context.warn, refuse: throwObjection });
    reportLoss(type, prior, draft.replacedBy(), planning);
    warnOfUncheckedValues(type, planning);
  }
  await verifyNewObject(type, planning);
}

export function planDestroy(type: ResourceType, prior: Values, context: Context<Schema, PlatformProvider> & Report) {
  checkDestroy(type, prior, context.warn);
  notePlannedDelete(type, textIn(prior, "id"), context);
}

/** Runs in the plan, and again before the delete, since Terraform does not plan the delete of a tainted object. */
export function checkDestroy(type: ResourceType, prior: Values, warn: Report["warn"]): void {
  if (isProtected(prior)) throwObjection(protectedFrom("destroyed", labelOf(type, prior)));
  type.planDestroy?.(prior, { warn, refuse: throwObjection });
}
