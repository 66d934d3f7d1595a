// One line for each service.

export { balancers } from "./balancers/index";
export { compute } from "./compute/index";
export { dns } from "./dns/index";
export { network } from "./network/index";
export { storage } from "./storage/index";
export { tenant } from "./tenant/index";
