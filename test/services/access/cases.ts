export const documentWith = (...operations) =>
  JSON.stringify({ schemaVersion: "1", rules: [{ access: "allow", operations, targets: ["*"] }] });

/** Counted from now, since the platform takes an expiry of at most two years. */
export const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

const attachmentOf = async (mock, { policy_id, attachee_id }) =>
  (await mock.objects("iamPolicyAttachments")).find(
    ({ policyId, attacheeId }) => policyId === policy_id && attacheeId === attachee_id,
  );

export default {
  api_key: {
    kind: "apiKeys",
    neverAdopted: true,
    untested: { scopes: "The platform refuses to set any. access.test.ts has an older key." },
    setUp: async () => ({
      values: { name: "it", description: "first", expires_at: `${inDays(100)}T12:00:00Z`, rate_limit: 60 },
      updates: { name: "renamed", description: "second", rate_limit: 120 },
      replacements: { expires_at: `${inDays(200)}T12:00:00Z` },
    }),
  },
  iam_policy: {
    kind: "iamPolicies",
    // An import gives the platform's own text for it.
    notImported: ["document"],
    signedIn: true,
    seen: { document: ({ document }) => documentWith(...document.rules[0].operations) },
    setUp: async () => ({
      values: { name: "it", description: "first", document: documentWith("compute:*") },
      updates: { name: "renamed", description: "second", document: documentWith("network:*") },
    }),
  },
  iam_policy_attachment: {
    signedIn: true,
    find: attachmentOf,
    leftOut: { "a change outside is put right": "An attachment can only be there or not." },
    async erase(mock, state) {
      const attachment = await attachmentOf(mock, state);
      if (attachment) await mock.remove("iamPolicyAttachments", attachment.id);
    },
    async setUp(mock) {
      const [policy, other] = await mock.seed("iamPolicies", { name: "attached", count: 2 });
      const key = await mock.seed("apiKeys", { name: "attached" });
      return {
        values: { policy_id: policy.id, attachee_type: "api_key", attachee_id: key.id },
        replacements: { policy_id: other.id },
      };
    },
  },
};
