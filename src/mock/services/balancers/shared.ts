// What other services may use. `pools.require(tenant, id)` finds a pool of any balancer.
export { type Balancer, balancers, type Pool, pools } from "./records";
