import { address, addressSet } from "../../platform/spellings";
import type { Service } from "../../service";
import { balancerKind } from "./balancers";
import { listenerKind } from "./listeners";
import { memberKind } from "./members";
import { monitorKind } from "./monitors";
import { poolKind } from "./pools";
import { settings } from "./settings";

export const balancers: Service = {
  name: "balancers",
  kinds: [balancerKind, listenerKind, poolKind, memberKind, monitorKind],
  quotas: ["loadBalancers"],
  settings,
  spellings: { address, allowedCidrs: addressSet },
};
