import { exportRules } from "../../engine";
import { bucket } from "./bucket";
import { cors } from "./cors";
import { credential } from "./credential";
import { lifecycle } from "./lifecycle";

const isPortal = (origin: string) => /^https:\/\/([\w-]+\.)*frostmoln\.[a-z]+$/.test(origin);

export const rules = [
  exportRules(bucket, { defaults: { storage_class: "STANDARD", acl: "private" } }),
  exportRules(cors, {
    label: [],
    leftOut: ({ state }) =>
      state.rules?.length === 1 &&
      state.rules.every((rule) => rule.allowed_origins.every(isPortal)) &&
      "it has only the rule for the portal, which every new bucket gets",
  }),
  exportRules(lifecycle, { label: [], notShown: "a rule's filter by tag, date or size" }),
  exportRules(credential, {
    holds: { allowed_buckets: "frostmoln_bucket" },
    notShown: "its secret, so secret_access_key is null",
  }),
];
