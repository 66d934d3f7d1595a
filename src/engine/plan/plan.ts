import type { Draft, Report, ResourceContext, Schema } from "../../framework";
import type { Planning } from "../declare/contexts";
import type { ResourceType } from "../declare/object-type";
import { askIfPossible } from "../provider/boundary";
import type { PlatformProvider } from "../provider/platform";
import { planTags } from "../tags/tags";
import { adoptConfirmed } from "./confirmed";
import { planDestroy, refuse, unchangeableChanges } from "./refusals";
import { noteReplacement, verifyNewObject, warnOfLoss } from "./replacement";

/** The order in which every resource is planned. */
export async function planResource(
  type: ResourceType,
  draft: Draft<Schema>,
  context: ResourceContext<Schema, PlatformProvider> & Report,
): Promise<void> {
  const { prior } = draft;
  const isSecondPlan = noteReplacement(prior, context.privateState);
  const planning: Planning<Schema> = {
    ...draft,
    ...context,
    action: () => (isSecondPlan || draft.replacedBy().length > 0 ? "replace" : prior ? "update" : "create"),
    replaces: (name) => draft.replacedBy().includes(name),
    refuse: (objection) => refuse(type, objection, planning),
    ask: (question) => askIfPossible(context, question),
    takeOnTrust(names, summary, detail) {
      const trusted = names.filter(planning.replaces);
      for (const name of trusted) draft.adopt(name);
      if (trusted.length > 0) context.warn(summary, detail, trusted[0]);
    },
  };

  if (type.tags) planTags(type.tags, planning);
  adoptConfirmed(planning);
  await type.plan?.(planning);
  if (prior && planning.action() === "update") {
    for (const objection of unchangeableChanges(type, prior, draft.planned)) planning.refuse(objection);
  }
  if (planning.action() !== "replace") return;
  if (prior) planDestroy(type, prior, context);
  if (prior) warnOfLoss(type, prior, draft.replacedBy(), context);
  await verifyNewObject(type, planning);
}
