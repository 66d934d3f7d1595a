import type { Service } from "../../service";
import { caBundle } from "./ca-bundle";
import { defaultTagsKind } from "./default-tags";
import { startRun } from "./default-tags-run";
import { quotaRoutes } from "./quotas";
import { settings } from "./settings";
import { tagColorKind, tenantTagColors } from "./tag-colors";

export const tenant: Service = {
  name: "tenant",
  kinds: [defaultTagsKind, tagColorKind],
  routes: {
    "POST /default-tags/apply": startRun,
    "GET /tag-colors": tenantTagColors,
    "GET /v1/pki/ca-bundle": caBundle,
    ...quotaRoutes,
  },
  settings,
};
