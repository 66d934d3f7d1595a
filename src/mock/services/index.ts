// One line for each service.

export { access } from "./access/index";
export { appgw } from "./appgw/index";
export { balancers } from "./balancers/index";
export { buckets } from "./buckets/index";
export { caches } from "./caches/index";
export { compute } from "./compute/index";
export { databases } from "./databases/index";
export { dns } from "./dns/index";
export { kubernetes } from "./kubernetes/index";
export { managed } from "./managed/index";
export { messaging } from "./messaging/index";
export { network } from "./network/index";
export { registry } from "./registry/index";
export { secrets } from "./secrets/index";
export { storage } from "./storage/index";
export { tenant } from "./tenant/index";
