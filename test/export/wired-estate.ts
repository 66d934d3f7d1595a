import { ref } from "../support/in-process";

const vpc_id = ref("frostmoln_vpc.wired.id");
const subnet_id = ref("frostmoln_subnet.wired.id");
const gateway_id = ref("frostmoln_application_gateway.wired.id");
const pool_id = ref("frostmoln_appgw_backend_pool.wired.id");
const afterGateway = { depends_on: ["frostmoln_gateway.wired"] };

/** What the types' own cases lack: objects of several services that can only be made in one order. */
export const WIRED_ESTATE = {
  "frostmoln_vpc.wired": { name: "wired", cidr: "10.77.0.0/16" },
  "frostmoln_subnet.wired": { name: "wired", vpc_id, cidr: "10.77.1.0/24" },
  "frostmoln_public_ip.outbound": {},
  "frostmoln_public_ip.balancer": {},
  "frostmoln_public_ip.proxy": {},
  "frostmoln_gateway.wired": { vpc_id, mode: "public_ip", public_ip_id: ref("frostmoln_public_ip.outbound.id") },
  "frostmoln_vpc_route.wired": { vpc_id, destination: "8.8.8.0/24", next_hop: "internet", ...afterGateway },
  "frostmoln_load_balancer.wired": {
    name: "wired",
    vpc_id,
    subnet_id,
    scheme: "public",
    type: "l4",
    public_ip_id: ref("frostmoln_public_ip.balancer.id"),
    ...afterGateway,
  },
  "frostmoln_application_gateway.wired": {
    name: "wired",
    flavor_id: "agw.co1.medium",
    vpc_id,
    subnet_id,
    public_ip_mode: "selected",
    public_ip_id: ref("frostmoln_public_ip.proxy.id"),
    ...afterGateway,
  },
  "frostmoln_appgw_backend_pool.wired": { gateway_id, name: "wired" },
  "frostmoln_appgw_health_check.wired": { gateway_id, pool_id, protocol: "tcp", port: 99 },
  "frostmoln_appgw_listener.wired": {
    gateway_id,
    name: "wired",
    protocol: "tcp",
    port: 2000,
    port_range_end: 2010,
    backend_pool_id: pool_id,
    depends_on: ["frostmoln_appgw_health_check.wired"],
  },
  "frostmoln_security_group.wired": { name: "wired", vpc_id },
  "frostmoln_instance.wired": {
    name: "wired",
    flavor_id: "gp1.small",
    image_id: ref("frostmoln_image.it.id"),
    vpc_id,
    subnet_id,
    security_groups: [ref("frostmoln_security_group.wired.id")],
    ssh_key_names: [ref("frostmoln_ssh_key.it.name")],
    power_state: "stopped",
  },
  "frostmoln_appgw_backend.wired": {
    gateway_id,
    pool_id,
    address: ref("frostmoln_instance.wired.private_ip"),
    port: 80,
  },
  "frostmoln_appgw_waf_policy.wired": { gateway_id, name: "wired" },
  "frostmoln_appgw_waf_policy_attachment.wired": { gateway_id, policy_id: ref("frostmoln_appgw_waf_policy.wired.id") },
  "frostmoln_volume.wired": { name: "wired", size_gb: 200, snapshot_id: ref("frostmoln_snapshot.it.id") },
};
