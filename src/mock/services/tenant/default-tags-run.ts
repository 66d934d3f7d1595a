// The run that adds the tenant's default tags to the objects that exist already.
import type { Call, Handler } from "../../http/call";
import { accept } from "../../http/write";
import { taggedStores } from "../../kind/kind";
import { newRecord } from "../../platform/record";
import { nested, orRefusal, Refusal } from "../../platform/refusal";
import { checkAccess, currentDefaults } from "./default-tags";
import { settings } from "./settings";

const TYPE = { name: "tenant_default_tags", prefix: "ten", errorStatus: "error" };
const MOST_LISTED = 200;

const noCounts = () => ({ examined: 0, updated: 0, unchanged: 0, skipped: 0, failed: 0 });

function run({ tenant, spell }: Call) {
  const appliedTags = currentDefaults(tenant);
  const summary = noCounts();
  const byType: Record<string, typeof summary> = {};
  const failures: object[] = [];
  const skipped: object[] = [];
  for (const [store, rules] of taggedStores) {
    const resourceType = store.type.name;
    if (store.type.prefix === "img") continue;
    for (const record of store.all(tenant)) {
      const count = (outcome: keyof typeof summary) => {
        byType[resourceType] ??= noCounts();
        for (const counts of [summary, byType[resourceType]]) counts[outcome]++;
      };
      const about = { resourceType, resourceId: store.key === "name" ? record.name : store.spell(spell, record) };
      const tags = orRefusal(() => rules({ ...appliedTags, ...record.tags }));
      count("examined");
      if (record.platformMade || tags instanceof Refusal) {
        count("skipped");
        skipped.push({ ...about, reason: record.platformMade ? "platform_managed" : "tag_budget" });
      } else if (Object.keys(tags).length === Object.keys(record.tags).length) count("unchanged");
      else if (settings.of(tenant).defaultTagsRun === "failures") {
        count("failed");
        failures.push({ ...about, reason: "update_failed", message: "its service refused the write" });
      } else {
        count("updated");
        record.tags = tags;
      }
    }
  }
  return {
    ...{ appliedTags, summary, byType },
    failures: failures.slice(0, MOST_LISTED),
    failuresTruncated: failures.length > MOST_LISTED,
    skipped: skipped.slice(0, MOST_LISTED),
    skippedTruncated: skipped.length > MOST_LISTED,
  };
}

export const startRun: Handler = (call) => {
  checkAccess(call);
  const { cloud, tenant } = call;
  const outcome = settings.of(tenant).defaultTagsRun;
  if (outcome === "notProvisioned") throw nested(400, "INVALID_INPUT", "the tenant is not provisioned");
  if (outcome === "forbidden") throw nested(403, "PERMISSION_DENIED", "this credential may not apply default tags");
  if (outcome === "invalidDefaults") throw nested(422, "INVALID_DEFAULT_TAGS", "the stored default tags are invalid");
  const running = cloud.operations.history.findLast(
    (operation) => operation.type === TYPE && operation.tenant === tenant && operation.finishedAt === undefined,
  );
  if (running || outcome === "busyWithoutId") {
    const siblings = { operationId: running?.id };
    throw new Refusal(409, "APPLY_IN_PROGRESS", "default tags are being applied already", { siblings });
  }
  const subject = { ...newRecord(tenant, "active"), id: tenant.id };
  let result: object | undefined;
  const steps = {
    subject,
    land() {
      result = run(call);
    },
    undo() {},
    result: () => (outcome === "noResult" ? undefined : result),
  };
  return accept(call, { type: TYPE, action: "apply", target: subject, start: () => steps });
};
