import { reversed } from "../../platform/spellings";
import type { Service } from "../../service";
import { bindingKind } from "./bindings";
import { catalogRoutes } from "./catalog";
import { clusterKind } from "./clusters";
import { poolKind } from "./node-pools";
import { settings } from "./settings";

export const kubernetes: Service = {
  name: "kubernetes",
  kinds: [clusterKind, poolKind, bindingKind],
  routes: catalogRoutes,
  settings,
  spellings: { addons: reversed, taints: reversed, days: reversed, scopes: reversed },
};
