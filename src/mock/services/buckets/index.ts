import { addressSet, reversed } from "../../platform/spellings";
import type { Service } from "../../service";
import { bucketKind } from "./buckets";
import { corsKind, lifecycleKind } from "./configurations";
import { credentialKind } from "./credentials";
import { settings } from "./settings";

export const buckets: Service = {
  name: "buckets",
  kinds: [bucketKind, corsKind, lifecycleKind, credentialKind],
  settings,
  spellings: {
    allowedOrigins: reversed,
    allowedMethods: reversed,
    allowedHeaders: reversed,
    exposeHeaders: reversed,
    allowedBuckets: reversed,
    allowedActions: reversed,
    ipWhitelist: addressSet,
    // The first CORS rule that matches wins, but lifecycle rules are stored by their IDs.
    rules: (rules) => (Array.isArray(rules) && rules.every((rule) => "enabled" in rule) ? reversed(rules) : rules),
  },
};
