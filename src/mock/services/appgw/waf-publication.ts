import { createHash } from "node:crypto";
import type { ObjectRoutes } from "../../control/control-request";
import type { Routes, Wire } from "../../http/call";
import { list } from "../../http/list";
import { target } from "../../kind/locate";
import type { Store } from "../../kind/store";
import { later } from "../../platform/later";
import { newRecord } from "../../platform/record";
import { Refusal } from "../../platform/refusal";
import { json, noContent } from "../../platform/reply";
import { type Tenant, timestamp } from "../../platform/tenant";
import { omitEmpty } from "../../platform/wire";
import { POLICY, raiseGeneration } from "./common";
import type { DraftItem, DryRun, Gateway, Policy, Version } from "./records";
import { dryRuns, exclusions, policies, wafRules } from "./records";
import { settings } from "./settings";
import { effectiveMode } from "./waf-policies";
import { itemWire } from "./waf-rules";

const BOOKKEEPING = ["revision", "createdAt", "updatedAt"];

function draftOf(tenant: Tenant, policy: Policy) {
  const shown = (items: Store<DraftItem>) =>
    items
      .all(tenant, policy)
      .sort((a, b) => a.ordinal - b.ordinal)
      .map(itemWire);
  const content = { rules: shown(wafRules), exclusions: shown(exclusions) };
  const text = JSON.stringify([policy.fields, content], (key, value) =>
    BOOKKEEPING.includes(key) ? undefined : value,
  );
  const contentHash = createHash("sha256").update(text).digest("hex");
  return { ...content, contentHash, version: (policy.active?.version ?? 0) + 1 };
}

function publish(tenant: Tenant, policy: Policy): Version {
  policy.active = { ...draftOf(tenant, policy), mode: policy.fields.mode, publishedAt: timestamp(tenant.settings) };
  raiseGeneration(policy.parent);
  return policy.active;
}

const versionWire = ({ version, contentHash, publishedAt }: Version) => ({
  version,
  state: "frozen",
  contentHash,
  publishedAt,
});

const dryRunWire: Wire<DryRun> = (run, spell) => ({
  id: dryRuns.spell(spell, run),
  contentHash: run.contentHash,
  status: run.status,
  ...{ requestsSampled: 0, newlyBlocked: 0, newlyAllowed: 0, elapsedMs: 0 },
  ...run.findings,
});

/** Up to 12 requests, the rarest first, whose counts add up to `blocked`. */
function sampleOf(blocked: number) {
  const length = Math.min(blocked, 12);
  return Array.from({ length }, (_, index) => ({
    method: "GET",
    host: "www.example.com",
    path: `/sample/${index + 1}`,
    matchedSecRuleId: 942_100,
    occurrenceCount: index === length - 1 ? blocked - index : 1,
  }));
}

function finish(tenant: Tenant, run: DryRun): void {
  // Only an appliance that has had a configuration can replay traffic.
  if (run.status !== "pending" || run.parent.parent.configRevision === undefined) return;
  const { error, ...counts } = settings.of(tenant).appgwDryRun;
  run.status = error ? "failed" : "completed";
  run.findings = error ? { error } : omitEmpty({ ...counts, elapsedMs: 12, sample: sampleOf(counts.newlyBlocked) });
}

export function finishDryRuns(tenant: Tenant, gateway: Gateway): void {
  for (const policy of policies.all(tenant, gateway))
    for (const run of dryRuns.all(tenant, policy)) finish(tenant, run);
}

export const publicationRoutes: Routes = {
  [`GET ${POLICY}/draft`]: (call) => {
    const policy = target(policies, call);
    const { version, contentHash, ...content } = draftOf(call.tenant, policy);
    const hasUnpublishedChanges = contentHash !== policy.active?.contentHash;
    return json({ version: { version, state: "draft", contentHash, hasUnpublishedChanges }, ...omitEmpty(content) });
  },
  [`GET ${POLICY}/versions/active`]: (call) => {
    const policy = target(policies, call);
    const { active } = policy;
    if (!active) throw new Refusal(404, "not_found", "the policy has no published version");
    const isBare = settings.of(call.tenant).appgwBarePolicies;
    const version = { ...versionWire(active), effectiveMode: isBare ? undefined : effectiveMode(policy, active.mode) };
    return json(omitEmpty({ version, rules: active.rules, exclusions: active.exclusions }));
  },
  [`POST ${POLICY}/dry-runs`]: (call) => {
    const { tenant } = call;
    const parent = target(policies, call);
    const { contentHash } = draftOf(tenant, parent);
    const run = dryRuns.add(tenant, { ...newRecord(tenant, "pending"), parent, contentHash });
    if (settings.of(tenant).appgwDryRunAtOnce) finish(tenant, run);
    const reply = json(dryRunWire(run, call.spell, tenant), 202);
    later(tenant, tenant.settings.operationTime, () => finish(tenant, run));
    return reply;
  },
  [`GET ${POLICY}/dry-runs`]: (call) => {
    const newestFirst = dryRuns.all(call.tenant, target(policies, call)).reverse();
    return list(call, newestFirst, dryRunWire, { key: "dryRuns", paging: "none", totalKey: null });
  },
  [`POST ${POLICY}/publish`]: (call) => {
    const { tenant } = call;
    const policy = target(policies, call);
    const { contentHash } = draftOf(tenant, policy);
    if (contentHash === policy.active?.contentHash) return noContent();
    const completed = dryRuns.all(tenant, policy).filter((run) => run.status === "completed" && !run.voided);
    if (!completed.some((run) => run.contentHash === contentHash))
      throw new Refusal(409, "WAF_DRAFT_CHANGED", "no completed dry run covers the draft as it is now");
    return json(versionWire(publish(tenant, policy)), 202);
  },
};

export const publicationControl: ObjectRoutes = {
  "POST /appgw/waf-policies/:policy/publish": ({ tenant, params: [id = ""] }) =>
    json(versionWire(publish(tenant, policies.require(tenant, id)))),
};
