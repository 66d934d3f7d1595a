import type { ApiService } from "../../engine";

export const access: ApiService = {
  resources: {
    frostmoln_api_key: async () => (await import("./api-key")).apiKey,
    frostmoln_iam_policy: async () => (await import("./policy")).policy,
    frostmoln_iam_policy_attachment: async () => (await import("./attachment")).attachment,
  },
  dataSources: {
    frostmoln_api_key_scopes: async () => (await import("./scopes")).scopesLookup,
    frostmoln_iam_policy_document: async () => (await import("./policy-document")).policyDocument,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
