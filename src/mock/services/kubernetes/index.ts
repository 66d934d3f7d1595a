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
};
