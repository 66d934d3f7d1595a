import * as v from "valibot";
import type { Call } from "../../http/call";
import { alsoInHomeTenant, byTag, kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { newRecord, type Stored } from "../../platform/record";
import { optionalText, Refusal, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import { shownTags } from "../../platform/wire";
import { documentSchema, type PolicyDocument, rewritten } from "./policy-document";
import { settings } from "./settings";

export interface Policy extends Stored {
  /** Only a control route can take it away. */
  document?: PolicyDocument;
  version: number;
}

export const policies = store<Policy>({ noun: "policy", prefix: "pol" });

export function requireLoginToWrite({ request, tenant, tokenExpiresAt }: Call): void {
  if (request.method === "GET" || tokenExpiresAt || !settings.of(tenant).policiesNeedLogin) return;
  throw new Refusal(403, "FORBIDDEN", "only a signed-in user may change policies");
}

export const policyKind = alsoInHomeTenant(
  kind(policies, {
    name: "iamPolicies",
    path: "/iam/policies",
    wire: (policy, spell, tenant) => ({
      id: policies.spell(spell, policy),
      tenantId: spell("ten", tenant.id),
      name: policy.name,
      description: policy.description ?? "",
      document: policy.document && rewritten(policy.document, spell),
      authoredBy: spell("usr", tenant.userId),
      version: policy.version,
      tags: shownTags(policy),
      createdAt: policy.createdAt,
      updatedAt: policy.updatedAt ?? policy.createdAt,
    }),
    tagRules: strictTags,
    guard: requireLoginToWrite,
    create: {
      body: v.object({ name: requiredText, description: optionalText, document: documentSchema, tags: optionalTags }),
      make: ({ name, description, document }, { tenant, tags }) => ({
        ...newRecord(tenant, "active", { name, description, tags }),
        document,
        version: 1,
      }),
    },
    list: { key: "policies", paging: "cursor", filters: { tag: byTag } },
    update: {
      method: "PATCH",
      body: v.object({
        name: v.optional(requiredText),
        description: v.optional(v.string()),
        document: v.optional(documentSchema),
        tags: optionalTags,
      }),
      apply(policy, input) {
        policy.document = input.document ?? policy.document;
        if (Object.keys(input).join() !== "tags") policy.version++;
      },
    },
    delete: {},
    control: {
      seedDefaults: {
        name: "seeded",
        document: { schemaVersion: "1", rules: [{ access: "allow", operations: ["compute:*"], targets: ["*"] }] },
      },
      sharedFields: ["name", "description", "createdAt", "tags"],
      patch: {
        body: v.object({ document: v.nullish(documentSchema) }),
        apply(policy, { document }) {
          if (document === undefined) return;
          Object.assign(policy, { document: document ?? undefined, version: policy.version + 1 });
        },
      },
    },
  }),
);
