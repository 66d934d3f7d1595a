import { json } from "../../platform/reply";
import type { Service } from "../../service";

export const tenant: Service = {
  name: "tenant",
  routes: { "GET /default-tags": ({ cloud }) => json({ tags: cloud.settings.tenantDefaultTags }) },
};
