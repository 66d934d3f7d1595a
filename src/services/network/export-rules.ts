import * as v from "valibot";
import { idKey, sameId } from "../../api/ids";
import { many, textOrNull } from "../../api/shapes";
import { exportRules, fieldIn, liesOutside, type Tenant, type TenantObject } from "../../engine";
import { gateway } from "./gateway";
import { publicIp } from "./public-ip";
import { publicIpAssociation } from "./public-ip-association";
import { securityGroup } from "./security-group";
import { isDefaultEgress, securityGroupRule } from "./security-group-rule";
import { subnet } from "./subnet";
import { vpc } from "./vpc";
import { vpcRoute } from "./vpc-route";

const Ports = v.object({ networks: many(v.object({ portId: textOrNull })) });
const portsOf = ({ reply }: TenantObject) => v.parse(Ports, reply).networks.flatMap(({ portId }) => portId ?? []);

async function instanceWithId(id: string | null, tenant: Tenant) {
  const [instance] = await tenant.where("frostmoln_instance", "id", id);
  return instance;
}

export const rules = [
  exportRules(vpc, { arguments: ({ state }) => (state.dns_label === state.name ? { dns_label: null } : {}) }),

  exportRules(subnet, {
    // The platform's choice is the first address of the range.
    arguments: ({ state: { cidr, gateway_ip } }) =>
      gateway_ip === cidr?.replace(/\.0\/\d+$/, ".1") ? { gateway_ip: null } : {},
  }),

  exportRules(gateway, {
    async leftOut({ state }, tenant) {
      if (state.origin !== "implicit_public_ip") return false;
      // A route to the internet cannot be made before the gateway, so that needs a block.
      const routes = await tenant.where(vpcRoute, "vpc_id", state.vpc_id);
      return !routes.some((route) => route.state.next_hop === "internet") && "it came with a public IP";
    },
  }),

  exportRules(vpcRoute, {
    label: ["destination"],
    holds: { next_hop: "address" },
    async after({ state: { vpc_id, next_hop } }, tenant) {
      if (next_hop === "internet") return tenant.where(gateway, "vpc_id", vpc_id);
      return (await tenant.where(subnet, "vpc_id", vpc_id)).filter(({ state }) => !liesOutside(next_hop, state.cidr));
    },
  }),

  exportRules(securityGroup, {
    leftOut: ({ state }) => state.is_default === true && "every tenant has it",
    async lookups(tenant) {
      const groups = await tenant.all(securityGroup);
      const isOnlyOne = (name: string | null) => groups.filter((group) => group.name === name).length === 1;
      return groups.flatMap(({ name, importId: id, state }) =>
        state.is_default && name ? { id, name, by: isOnlyOne(name) ? "name" : "id" } : [],
      );
    },
    async arguments({ state }, tenant) {
      const own = await tenant.where(securityGroupRule, "security_group_id", state.id);
      return own.some((rule) => isDefaultEgress(rule.state)) ? {} : { delete_default_egress: true };
    },
  }),

  exportRules(securityGroupRule, {
    leftOut: ({ state }) => isDefaultEgress(state) && "every new group has two that let all traffic out",
    label: ["direction", "protocol", "port_range_min", "port_range_max", "remote_group_id"],
  }),

  exportRules(publicIp, {
    addresses: ["address"],
    // Its address would be another in a copy, so it is named after what uses it.
    async label({ state: { id, address, attachment } }, tenant) {
      if (attachment?.kind === "none") return "unattached";
      if (attachment?.kind === "gateway") return "gateway";
      const users = await Promise.all([
        tenant.where("frostmoln_instance", "public_ip", address),
        tenant.where("frostmoln_load_balancer", "public_ip_id", id),
        tenant.where("frostmoln_application_gateway", "public_ip_id", id),
      ]);
      return users.flat()[0]?.name ?? "attached";
    },
  }),

  exportRules(publicIpAssociation, {
    async identify(tenant) {
      const attached = (await tenant.all(publicIp)).filter(({ reply }) => fieldIn(reply, "portId"));
      const instances = attached.length > 0 ? await tenant.all("frostmoln_instance") : [];
      const owners = new Map(instances.flatMap((one) => portsOf(one).map((port) => [idKey(port), one.importId])));
      return attached.flatMap((parent) => {
        const instance_id = owners.get(idKey(String(fieldIn(parent.reply, "portId"))));
        return instance_id ? { parent, known: { public_ip_id: parent.importId, instance_id } } : [];
      });
    },
    async arguments({ state }, tenant) {
      const instance = await instanceWithId(state.instance_id, tenant);
      return instance && sameId(portsOf(instance)[0], state.port_id) ? { port_id: null } : {};
    },
    after: async ({ state }, tenant) =>
      tenant.where(gateway, "vpc_id", (await instanceWithId(state.instance_id, tenant))?.state.vpc_id),
  }),
];
