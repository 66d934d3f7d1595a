import { exportRules, liesOutside, textIn } from "../../engine";
import { healthMonitor } from "./health-monitor";
import { listener } from "./listener";
import { loadBalancer } from "./load-balancer";
import { member } from "./member";

export const rules = [
  exportRules(loadBalancer, {
    defaults: { type: "l7" },
    addresses: ["vip_address"],
    // The platform chose it in most cases, and in a copy something else may have got it first.
    arguments: () => ({ vip_address: null }),
    after: ({ state }, tenant) => tenant.where("frostmoln_gateway", "vpc_id", state.public_ip_id && state.vpc_id),
  }),
  exportRules(listener, { defaults: { connection_limit: -1 } }),
  exportRules(member, {
    label: ["address", "protocol_port"],
    holds: { address: "address" },
    async arguments({ state, parent }, tenant) {
      const [vpc] = await tenant.where("frostmoln_vpc", "id", parent?.parent?.state.vpc_id);
      return liesOutside(state.address, vpc && textIn(vpc.state, "cidr")) ? { cross_vpc: true } : {};
    },
  }),
  exportRules(healthMonitor, { defaults: { url_path: "/", http_method: "GET", expected_codes: "200" } }),
];
