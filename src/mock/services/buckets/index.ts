import type { Service } from "../../service";
import { bucketKind } from "./buckets";
import { corsKind, lifecycleKind } from "./configurations";
import { credentialKind } from "./credentials";
import { settings } from "./settings";

export const buckets: Service = {
  name: "buckets",
  kinds: [bucketKind, corsKind, lifecycleKind, credentialKind],
  settings,
};
