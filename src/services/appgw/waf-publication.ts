import { ApiError } from "../../api/api-error";
import {
  allTimeouts,
  computed,
  type Input,
  idType,
  listOf,
  mapOf,
  nullable,
  nullableString,
  number,
  optionalComputed,
  required,
  string,
  UNKNOWN,
  wholeNumber,
} from "../../engine";
import { checkWith } from "../../engine/check/probe";
import { withLock } from "../../engine/locks";
import type { PlatformProvider } from "../../engine/platform";
import { timeoutsBlock, waitLimit } from "../../engine/timeouts";
import { type ApplyContext, resource } from "../../framework";
import { gatewayId, policyId } from "./common";
import { askIfPossible, canAsk, withApi } from "./run-step";
import { awaitActive, tryAndPublish, untriedContent } from "./waf-publish";
import { Content, policyPath } from "./waf-versions";

const timeouts = allTimeouts("5m");

const attributes = {
  id: computed(idType, "`{policy_id}/{version}`."),
  gateway_id: gatewayId,
  policy_id: policyId,
  rule_revisions: required(
    mapOf(nullable(number)),
    "The `revision` of each rule and exclusion. Any change here publishes again. It is never sent.",
  ),
  // It has no static default, so that an apply can tell a configured 0 from none.
  max_newly_blocked: optionalComputed(
    number,
    "How many recent requests that passed the draft may block. Left out, none, but a gateway without traffic may publish.",
    { check: wholeNumber(0) },
  ),
  version: computed(number, "The published version."),
  content_hash: computed(string, "Hash of its content."),
  published_at: computed(nullableString, "When it was published."),
  effective_mode: computed(nullableString, "Its mode, with `inherit` resolved."),
  platform_opt_outs: computed(listOf(string), "Keys of the platform's rules that it opts out of."),
  dry_run_id: computed(idType, "ID of the dry run."),
  dry_run_requests_sampled: computed(number, "How many requests the dry run replayed."),
  dry_run_newly_blocked: computed(number, "How many of them passed before, and are blocked now."),
  dry_run_newly_allowed: computed(number, "How many of them were blocked before, and pass now."),
  timeouts: timeoutsBlock(timeouts),
};
type Attributes = typeof attributes;

const stateOf = (policy: string | null, active: Content) => ({
  id: `${policy}/${active.version}`,
  version: active.version,
  content_hash: active.contentHash,
  published_at: active.publishedAt,
  effective_mode: active.effectiveMode,
  platform_opt_outs: active.optOuts,
});

function run(verb: "create" | "update", input: Input<Attributes>, context: ApplyContext<Attributes, PlatformProvider>) {
  const { policy_id, max_newly_blocked } = input;
  const path = policyPath(input);
  return withApi(context, `Cannot publish the WAF policy ${policy_id}`, (api) =>
    // The lock keeps this run's rule writes from voiding the dry run.
    withLock(policy_id, context, async () => {
      const limit = waitLimit(timeouts, verb, input);
      const { run, warning, published } = await tryAndPublish(api, path, max_newly_blocked, limit);
      if (warning) context.warn(warning.summary, warning.detail);
      const findings = {
        max_newly_blocked: max_newly_blocked ?? 0,
        dry_run_id: run.id,
        dry_run_requests_sampled: run.requestsSampled,
        dry_run_newly_blocked: run.newlyBlocked,
        dry_run_newly_allowed: run.newlyAllowed,
      };
      if (!published) return { ...findings, ...stateOf(policy_id, await awaitActive(api, path, run.contentHash)) };

      const told = { ...published, optOuts: [] };
      context.save({ ...findings, ...stateOf(policy_id, told) });
      if (published.contentHash !== run.contentHash) throw untriedContent(published.version);
      const active = await awaitActive(api, path, run.contentHash).catch((error: unknown) => {
        if (!(error instanceof ApiError)) throw error;
        const detail = `${error.message}\n\nThe next plan fills in effective_mode and platform_opt_outs.`;
        context.warn("The WAF policy was published, but could not be read back", detail);
        return told;
      });
      return { ...findings, ...stateOf(policy_id, active) };
    }),
  );
}

export const wafPublication = resource<Attributes, PlatformProvider>({
  doc: "Tries the draft of a WAF policy against recent requests, and publishes it unless it would block too many.",
  notes: `The published version takes effect with the next \`frostmoln_appgw_config_apply\`. But the dry run cannot end on a gateway that has never had one. So a new gateway needs two: one before the publication, and one after it. \`examples/application-gateway\` shows that.

A publication is also planned whenever the draft has unpublished changes, whoever made them. So a change of the policy's settings, or the removal of a rule, takes two applies. If another version has been made active elsewhere, the draft is published again.

Destroying it changes nothing, since a version cannot be unpublished.`,
  version: 1,
  attributes,
  async plan({ prior, config, changed, replacedBy, set }, context) {
    if (!prior || replacedBy().length > 0) return;
    if (config.max_newly_blocked === null && prior.max_newly_blocked !== 0) set({ max_newly_blocked: UNKNOWN });
    // Terraform plans an update again during apply, when the draft could differ and make the two plans disagree.
    if (changed("timeouts") && !changed("rule_revisions") && !changed("max_newly_blocked")) return;
    const draft = await askIfPossible(context, (api) => api.get(`${policyPath(prior)}/draft`, Content));
    if (!draft?.hasUnpublishedChanges) return;
    set({ id: UNKNOWN });
    const optOuts = draft.optOuts.length > 0 && `It opts out of these platform rules: ${draft.optOuts.join(", ")}.`;
    context.warn(
      `The draft of the WAF policy ${prior.policy_id} has unpublished changes`,
      `This plan publishes them, those made outside Terraform included. ${optOuts || ""}`.trim(),
    );
  },
  create: (input, context) => run("create", input, context),
  update: ({ input }, context) => run("update", input, context),
  async read(prior, context) {
    if (!canAsk(context)) return prior;
    const active = await withApi(context, `Cannot read the WAF policy ${prior.policy_id}`, async (api) => {
      const read = () => api.find(`${policyPath(prior)}/versions/active`, Content);
      // One "not found" is a doubt.
      return (await read()) ?? read();
    });
    if (!active) return null;
    if (active.contentHash === prior.content_hash) return stateOf(prior.policy_id, active);
    context.warn(
      `Another version of the WAF policy ${prior.policy_id} is active`,
      `Version ${prior.version} was published here, and ${active.version} has been made active elsewhere. The plan publishes the draft again.`,
    );
    return null;
  },
  async delete({ version }, { warn }) {
    warn("The WAF policy stays published", `Version ${version} cannot be unpublished, so it has only left the state.`);
  },
});

checkWith(wafPublication, {
  async read(api, objectsOf) {
    for await (const { gateway_id, id } of objectsOf("frostmoln_appgw_waf_policy")) {
      if (
        await api.find(
          `${policyPath({ gateway_id: String(gateway_id), policy_id: String(id) })}/versions/active`,
          Content,
        )
      )
        return true;
    }
    return false;
  },
});
