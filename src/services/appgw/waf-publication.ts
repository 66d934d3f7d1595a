import { ApiError } from "../../api/api-error";
import { idKey } from "../../api/ids";
import {
  ANY_UPDATE,
  allTimeouts,
  checkWith,
  type Input,
  idType,
  listOf,
  mapOf,
  nullable,
  nullableString,
  number,
  optionalComputed,
  outcome,
  type Running,
  required,
  run,
  string,
  UNKNOWN,
  wholeNumber,
} from "../../engine";
import { gatewayId, policyId } from "./common";
import { policiesWithNewSettings } from "./waf-draft";
import { awaitActive, tryAndPublish, untriedContent } from "./waf-publish";
import { type Content, findActive, policyPath, readDraft } from "./waf-versions";

const attributes = {
  id: outcome(idType, "`{policy_id}/{version}`."),
  gateway_id: gatewayId,
  policy_id: policyId,
  rule_revisions: required(
    mapOf(nullable(number)),
    "The `revision` of each rule and exclusion. When one changes, the policy is published again. They are never sent to the platform.",
  ),
  // It has no static default, so that an apply can tell a configured 0 from none.
  max_newly_blocked: optionalComputed(
    number,
    "How many recent requests that were allowed before may be blocked by the new rules in the dry run. Defaults to 0. If it is not set, a gateway without recent traffic may also publish.",
    { check: wholeNumber(0), changesWith: ANY_UPDATE },
  ),
  version: outcome(number, "The published version."),
  content_hash: outcome(string, "Hash of the published version's content."),
  published_at: outcome(nullableString, "Time when the version was published."),
  effective_mode: outcome(nullableString, "The mode in effect for the published version, with `inherit` resolved."),
  platform_opt_outs: outcome(listOf(string), "Keys of the platform's rules that the policy opts out of."),
  dry_run_id: outcome(idType, "ID of the dry run."),
  dry_run_requests_sampled: outcome(number, "How many requests the dry run replayed."),
  dry_run_newly_blocked: outcome(number, "Number of replayed requests that were allowed before, and are blocked now."),
  dry_run_newly_allowed: outcome(number, "Number of replayed requests that were blocked before, and are allowed now."),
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

async function publish(input: Input<Attributes>, { api, limit, save, warn }: Running<Attributes>) {
  const { policy_id, max_newly_blocked } = input;
  const path = policyPath(input);
  const { run, warning, published } = await tryAndPublish(api, path, max_newly_blocked, limit());
  if (warning) warn(warning.summary, warning.detail);
  const findings = {
    max_newly_blocked: max_newly_blocked ?? 0,
    dry_run_id: run.id,
    dry_run_requests_sampled: run.requestsSampled,
    dry_run_newly_blocked: run.newlyBlocked,
    dry_run_newly_allowed: run.newlyAllowed,
  };
  if (!published) return { ...findings, ...stateOf(policy_id, await awaitActive(api, path, run.contentHash)) };

  const told = { ...published, optOuts: [] };
  save({ ...findings, ...stateOf(policy_id, told) });
  if (published.contentHash !== run.contentHash) throw untriedContent(published.version);
  const active = await awaitActive(api, path, run.contentHash).catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw error;
    const detail = `${error.message}\n\nThe next plan fills in effective_mode and platform_opt_outs.`;
    warn("The WAF policy was published, but could not be read back", detail);
    return told;
  });
  return { ...findings, ...stateOf(policy_id, active) };
}

function unpublishedChanges(policy: string | null, { optOuts }: Content): [summary: string, detail: string] {
  const optedOut = optOuts.length > 0 ? ` It opts out of these platform rules: ${optOuts.join(", ")}.` : "";
  return [
    `The draft of the WAF policy ${policy} has unpublished changes`,
    `The next publication includes them, also those made outside Terraform.${optedOut}`,
  ];
}

export const wafPublication = run({
  noun: "WAF publication",
  nameAttribute: "policy_id",
  doc: "Publishes the draft of a WAF policy. It first replays recent requests against the draft in a dry run, and fails if too many would be blocked.",
  notes: `The published version takes effect with the next config apply, and the dry run cannot finish on a gateway that has never had a config apply. With \`apply_gateway_changes = true\` on the provider, this resource runs both config applies itself. Otherwise a new gateway needs two of \`frostmoln_appgw_config_apply\`, one before the publication and one after it, as in \`examples/application-gateway\`.

A publication is also planned when the policy's settings change, and whenever the draft has unpublished changes, whoever made them. If another version has been made active elsewhere, the draft is published again.

Destroying it changes nothing, since a version cannot be unpublished.`,
  attributes,
  timeouts: allTimeouts("5m"),
  // The lock keeps this run's rule writes from voiding the dry run.
  lock: "policy_id",
  async plan({ prior, config, provider, changed, action, set, ask }) {
    if (!prior || action() === "replace") return;
    if (config.max_newly_blocked === null && prior.max_newly_blocked !== 0) set({ max_newly_blocked: UNKNOWN });
    if (policiesWithNewSettings(provider).has(idKey(prior.policy_id))) return set({ id: UNKNOWN });
    // Terraform plans an update again during apply, when the draft could differ and make the two plans disagree.
    if (changed("timeouts") && !changed("rule_revisions") && !changed("max_newly_blocked")) return;
    if ((await ask((api) => readDraft(api, prior)))?.hasUnpublishedChanges) set({ id: UNKNOWN });
  },
  run: publish,
  async observe(prior, { api, warn }) {
    const active = await findActive(api, prior);
    if (!active) return null;
    if (active.contentHash === prior.content_hash) {
      // Not in the plan, which Terraform makes again during the apply, when the draft has this run's own changes.
      const draft = await readDraft(api, prior).catch(() => null);
      if (draft?.hasUnpublishedChanges) warn(...unpublishedChanges(prior.policy_id, draft));
      return stateOf(prior.policy_id, active);
    }
    warn(
      `Another version of the WAF policy ${prior.policy_id} is active`,
      `Version ${prior.version} was published here, and ${active.version} has been made active elsewhere. The plan publishes the draft again.`,
    );
    return null;
  },
});

checkWith(wafPublication, {
  async read(api, objectsOf) {
    for await (const { gateway_id, id } of objectsOf("frostmoln_appgw_waf_policy")) {
      if (await findActive(api, { gateway_id: String(gateway_id), policy_id: String(id) })) return true;
    }
    return false;
  },
});
