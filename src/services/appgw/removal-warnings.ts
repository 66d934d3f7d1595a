// A deleted part stays in effect until a later step. A delete cannot tell whether this run has that step, so the warning
// holds either way. It comes once for each gateway or policy, and not when the step itself is being destroyed.

import { idKey } from "../../api/ids";
import { type Deletion, type PlatformProvider, perRun, withApi } from "../../engine";
import type { Context, Schema } from "../../framework";
import { applicationGateway } from "./gateway";

const silenced = perRun(() => new Set<string>());

/** Gives false if the gateway or policy with this ID had been silenced before. */
export function silenceRemovals(id: unknown, provider: PlatformProvider): boolean {
  const key = idKey(String(id));
  const isFirst = !silenced(provider).has(key);
  silenced(provider).add(key);
  return isFirst;
}

export async function warnOfRemovedPart(id: string, label: string, context: Context<Schema, PlatformProvider>) {
  if (!silenceRemovals(id, context.provider)) return;
  const gateway = await withApi(context, "", ({ api }) => applicationGateway.find(api, { id })).catch(() => null);
  if (!gateway || gateway.shown.config_revision === null) return;
  context.warn(
    `Removing the ${label} takes a config apply`,
    `The application gateway "${gateway.name}" goes on using whatever is removed from it until its next config apply. If none follows in this run, a refresh of the gateway or of a frostmoln_appgw_config_apply says so.`,
  );
}

interface DraftItem {
  readonly policy_id: string | null;
  readonly rule_key: string | null;
}

export const deleteFromDraft =
  (noun: string) =>
  async <S, X>({ prior, provider, remove, warn }: Deletion<S, X> & { prior: DraftItem }): Promise<void> => {
    await remove();
    if (!silenceRemovals(prior.policy_id, provider)) return;
    warn(
      `Removing the ${noun} "${prior.rule_key}" takes a publication`,
      `Whatever is removed from the WAF policy ${prior.policy_id} stays in force until a publication and a config apply. If no publication follows in this run, a frostmoln_appgw_waf_policy_publication of that policy plans one next time.`,
    );
  };
