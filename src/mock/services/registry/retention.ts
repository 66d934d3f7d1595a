import * as v from "valibot";
import type { Call } from "../../http/call";
import { kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { assignGiven, newRecord, type Stored } from "../../platform/record";
import { Refusal, wholeNumber } from "../../platform/refusal";
import { json, noContent } from "../../platform/reply";
import { refusedFor, requireRegistry } from "./registry";
import { settings } from "./settings";

interface Retention extends Stored {
  keepLastTagged?: number;
  deleteUntaggedAfterDays?: number;
  /** It has rules that were not written through this API. */
  unrecognized?: boolean;
}

const retentions = store<Retention>({ noun: "retention policy", key: "singleton" });

const rules = {
  keepLastTagged: v.optional(wholeNumber(1, 1000)),
  deleteUntaggedAfterDays: v.optional(wholeNumber(1, 365)),
};
const body = v.pipe(
  v.object(rules),
  v.check((given) => Boolean(given.keepLastTagged ?? given.deleteUntaggedAfterDays), "needs at least one rule"),
);

function guard(call: Call): void {
  const { tenant, request } = call;
  if (request.method === "PUT" && !settings.of(tenant).registryMayDeleteArtifacts) {
    const siblings = { required_permission: "registry:artifacts:delete" };
    throw new Refusal(403, "insufficient_permission", "a retention policy deletes artifacts", { siblings });
  }
  requireRegistry(call);
  if (request.method === "GET" && retentions.find(tenant, "")?.unrecognized) {
    throw refusedFor(409, "conflict", "RETENTION_POLICY_UNRECOGNIZED", "the policy has rules of another kind");
  }
}

export const retentionKind = kind(retentions, {
  name: "registryRetentions",
  path: "/registry/retention",
  wire: ({ keepLastTagged, deleteUntaggedAfterDays }) => ({
    configured: true,
    keepLastTagged,
    deleteUntaggedAfterDays,
  }),
  guard,
  create: {
    method: "PUT",
    status: 200,
    body,
    make: (input, { tenant }) => ({ ...newRecord(tenant, "active"), ...input }),
  },
  get: { absent: () => json({ configured: false }) },
  update: {
    method: "PUT",
    body,
    apply(retention, { keepLastTagged, deleteUntaggedAfterDays }) {
      Object.assign(retention, { keepLastTagged, deleteUntaggedAfterDays, unrecognized: false });
    },
  },
  delete: { absent: noContent },
  control: {
    seedDefaults: { keepLastTagged: 10 },
    sharedFields: [],
    patch: {
      body: v.object({ ...rules, unrecognized: v.optional(v.boolean()) }),
      apply: (retention, input) => assignGiven<Retention>(retention, input),
    },
  },
});
