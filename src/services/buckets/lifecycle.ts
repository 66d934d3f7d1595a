import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { path } from "../../api/endpoint";
import { many, textOrEmpty } from "../../api/shapes";
import {
  bool,
  isKnown,
  listOf,
  nonZero,
  notEmpty,
  object,
  optional,
  type Plan,
  required,
  type State,
  setting,
  string,
  UNKNOWN,
  wholeNumber,
} from "../../engine";
import { bucketName, checkRuleCount, findConfiguration, HasRows } from "./configuration";

const RuleIds = v.object({ rules: many(v.object({ id: textOrEmpty })) });

const days = (doc: string) => optional(nonZero, doc, { check: wholeNumber(1) });

const rule = {
  id: required(string, "Name of the rule, unique in the bucket.", { check: notEmpty }),
  enabled: required(bool, "Whether the rule is applied."),
  prefix: optional(
    string,
    "Applies the rule only to objects whose keys start with this. If not set, it applies to the whole bucket.",
    { check: notEmpty },
  ),
  expiration_days: days("Deletes an object this many days after it was written."),
  noncurrent_version_expiration_days: days("Deletes an old version this many days after it was superseded."),
  abort_incomplete_multipart_upload_days: days("Aborts an unfinished multipart upload this many days after it began."),
};

const EXPIRIES = ["expiration_days", "noncurrent_version_expiration_days"] as const;
const expires = (one: Plan<typeof rule>) => EXPIRIES.some((name) => one[name] !== null);

/** Whether the rule will delete an object that the earlier rules kept, or kept for longer. */
function deletesMore(after: Plan<typeof rule>, earlier: readonly State<typeof rule>[]): boolean {
  const { prefix, enabled } = after;
  if (prefix === UNKNOWN || enabled === false) return false;
  const covering = earlier.filter((one) => one.enabled && (prefix ?? "").startsWith(one.prefix ?? ""));
  return EXPIRIES.some((name) => {
    const limit = after[name];
    if (limit === null) return false;
    return !covering.some((one) => one[name] !== null && (limit === UNKNOWN || one[name] <= limit));
  });
}

const byId = (rules: readonly State<typeof rule>[]) => new Map(rules.map((one) => [one.id, { ...one }]));

const quoted = (ids: readonly unknown[]) => ids.map((id) => JSON.stringify(id)).join(", ");

export const lifecycle = setting({
  noun: "lifecycle configuration",
  doc: "All of a bucket's lifecycle rules, which delete objects as they age.",
  notes:
    "A rule that was created through the S3 API may filter by tag, date or size. The platform's API shows it without that filter, so after an import any change of `rules` drops the filter, and the rule then deletes more.\n\nA plan warns if the new rules delete an object that the present ones keep, or delete it sooner.",
  key: ["bucket"],
  nameAttribute: "bucket",
  path: "/buckets/{bucket}/lifecycle",
  attributes: {
    bucket: bucketName,
    rules: required(listOf(object(rule)), "The lifecycle rules, from 1 to 1,000, in any order.", {
      check: checkRuleCount(1000),
    }),
  },
  validate({ rules }, { error, warn }) {
    if (rules === UNKNOWN) return;
    const seen = new Set<string>();
    for (const [index, one] of rules.entries()) {
      if (one === UNKNOWN || one.id === UNKNOWN) continue;
      if (seen.has(one.id)) error(`Two rules have the id "${one.id}"`, "Give each its own.", ["rules", index, "id"]);
      seen.add(one.id);
      if (expires(one) || one.abort_incomplete_multipart_upload_days !== null) continue;
      const detail = "The platform will probably refuse it. Set expiration_days or one of the other two limits.";
      warn(`The rule "${one.id}" does nothing`, detail, ["rules", index]);
    }
  },
  async plan({ prior, planned: { bucket, rules }, ask, set, warn }) {
    if (bucket === UNKNOWN) return;
    if (prior?.bucket !== bucket) {
      const current = await ask((api) => api.get(path`/buckets/${bucket}/lifecycle`, RuleIds));
      if (!current?.rules.length) return;
      return warn(
        `This plan overwrites the lifecycle rules of the bucket "${bucket}"`,
        `It has ${quoted(current.rules.map(({ id }) => id))}. They are replaced, with any filter by tag, date or size that they have, so other objects may be deleted. To see the difference first, import this resource.`,
        "rules",
      );
    }
    if (rules === UNKNOWN) return;
    // A write for another order alone would drop the filters that the API does not show.
    if (isKnown(rules) && isDeepStrictEqual(byId(rules), byId(prior.rules))) return set({ rules: prior.rules });
    const wider = rules.filter((one) => one !== UNKNOWN).filter((one) => deletesMore(one, prior.rules));
    if (wider.length === 0) return;
    const reaches = wider.map(({ id, prefix }) => {
      const reach = prefix ? `under ${quoted([prefix])}` : "in the whole bucket, since it has no prefix";
      return `${id === UNKNOWN ? "A new rule" : `The rule ${quoted([id])}`} expires objects ${reach}.`;
    });
    warn(
      `More objects will be deleted from the bucket "${bucket}"`,
      `${reaches.join("\n")}\n\nThe present rules keep some of those, or keep them for longer. Undo the change unless that is meant.`,
      "rules",
    );
  },
  extra: HasRows,
  find: findConfiguration,
  // The platform keeps the rules by their IDs, and their order means nothing.
  observe({ shown }, prior) {
    const positions = new Map(prior.rules?.map(({ id }, index) => [id, index]));
    const positionOf = ({ id }: { id: string }) => positions.get(id) ?? positions.size;
    return { rules: shown.rules?.toSorted((a, b) => positionOf(a) - positionOf(b)) };
  },
});
