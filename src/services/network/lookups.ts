import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { checkId, idType } from "../../engine/ids";
import { foundTags, lookup, reported, selectOne, selectors, tagsOrNull } from "../../engine/lookup";
import { gatewayAndKeyTags, networkTags } from "../../engine/tag-families";
import { visibleTags } from "../../engine/tags";
import { bool, computed, listOf, mapOf, nullable, object, optionalComputed, required, string } from "../../framework";
import { gatewayAttributes } from "./gateway";
import { gatewayFacts, gatewaysOf } from "./gateways";
import { publicIpAttributes } from "./public-ip";
import { publicIpFacts, publicIps } from "./public-ips";
import { findRoutes } from "./routes";
import { groupAttributes } from "./security-group";
import { ruleAttributes } from "./security-group-rule";
import { groupFacts, ruleFacts, securityGroups } from "./security-groups";
import { subnetAttributes, subnetFacts, subnets } from "./subnet";
import { vpcAttributes, vpcFacts, vpcs } from "./vpc";

const vpcId = required(idType, "ID of the VPC.", { check: checkId });
const narrowingVpcId = optionalComputed(nullable(idType), "VPC that it is in. Setting it narrows a search by name.");
const within = (vpc_id: string | null) => (found: { vpcId: string | null }) => !vpc_id || sameId(found.vpcId, vpc_id);

export const vpcLookup = lookup({
  noun: "VPC",
  doc: "An existing VPC, by its ID or its name.",
  attributes: {
    ...selectors("VPC"),
    ...reported(vpcAttributes, [
      "description",
      "cidr",
      "status",
      "is_default",
      "subnet_count",
      "dns_domain",
      "created_at",
    ]),
    dns_label: computed(string, "Label in its DNS domain."),
    enable_dns_hostnames: computed(bool, "Always `true`.", { deprecated: true }),
    tags: foundTags,
  },
  async read(input, api) {
    const vpc = await selectOne(api, vpcs, { noun: "VPC", ...input });
    return {
      ...vpcFacts(vpc),
      id: vpc.id,
      description: vpc.description ?? "",
      dns_label: vpc.dnsLabel ?? "",
      dns_domain: vpc.dnsDomain ?? "",
      enable_dns_hostnames: true,
      tags: tagsOrNull(networkTags, vpc.tags),
    };
  },
});

export const subnetLookup = lookup({
  noun: "subnet",
  doc: "An existing subnet, by its ID or its name.",
  attributes: {
    ...selectors("subnet"),
    vpc_id: narrowingVpcId,
    ...reported(subnetAttributes, ["description", "cidr", "zone", "status", "available_ips", "created_at"]),
    gateway_ip: computed(string, "Address of its router."),
    tags: foundTags,
  },
  async read(input, api) {
    const subnet = await selectOne(api, subnets, { noun: "subnet", ...input }, within(input.vpc_id));
    return {
      ...subnetFacts(subnet),
      id: subnet.id,
      description: subnet.description ?? "",
      zone: subnet.availabilityZone ?? "",
      gateway_ip: subnet.gatewayIp ?? "",
      tags: tagsOrNull(networkTags, subnet.tags),
    };
  },
});

export const gatewayLookup = lookup({
  noun: "gateway",
  doc: "The gateway of a VPC. It is an error if there is none.",
  attributes: {
    vpc_id: vpcId,
    ...reported(gatewayAttributes, ["id", "source_address", "status", "origin"]),
    mode: computed(string, "Mode, such as `public_ip`."),
    tags: computed(mapOf(string), "Its tags."),
  },
  async read({ vpc_id }, api) {
    const [gateway] = await gatewaysOf(api, vpc_id);
    if (!gateway) throw new ApiError(`VPC ${vpc_id} has no gateway, or does not exist.`);
    return { ...gatewayFacts(gateway), id: gateway.id, tags: visibleTags(gatewayAndKeyTags, gateway.tags) };
  },
});

export const publicIpLookup = lookup({
  noun: "public IP",
  doc: "An existing public IP, by its ID or its address.",
  attributes: {
    id: optionalComputed(idType, "ID of the public IP. Set this or `address`."),
    address: optionalComputed(string, "The public address."),
    ...reported(publicIpAttributes, ["status", "private_ip", "attachment", "created_at"]),
    tags: foundTags,
  },
  async read({ id, address }, api) {
    const found = await selectOne(api, publicIps, { noun: "public IP", id, name: address, nameAttribute: "address" });
    return { ...publicIpFacts(found), id: found.id, tags: tagsOrNull(networkTags, found.tags) };
  },
});

export const securityGroupLookup = lookup({
  noun: "security group",
  doc: "An existing security group, by its ID or its name.",
  attributes: {
    ...selectors("security group"),
    vpc_id: narrowingVpcId,
    ...reported(groupAttributes, ["description", "is_default", "created_at"]),
    tags: foundTags,
  },
  async read(input, api) {
    const group = await selectOne(api, securityGroups, { noun: "security group", ...input }, within(input.vpc_id));
    return { ...groupFacts(group), id: group.id, tags: tagsOrNull(networkTags, group.tags) };
  },
});

const rule = reported(ruleAttributes, [
  "id",
  "direction",
  "protocol",
  "port_range_min",
  "port_range_max",
  "remote_cidr",
  "remote_group_id",
  "description",
]);

export const securityGroupRulesLookup = lookup({
  noun: "security group rules",
  doc: "All rules of a security group, the platform's two egress rules included.",
  attributes: {
    security_group_id: required(idType, "ID of the group.", { check: checkId }),
    id: computed(string, "The same as `security_group_id`."),
    rules: computed(listOf(object(rule)), "The rules, in the platform's order."),
  },
  async read({ security_group_id: id }, api) {
    const { rules } = await api.get(securityGroups.pathOf(id), securityGroups.item);
    return { id, rules: rules.map((found) => ({ ...ruleFacts(found), id: found.id })) };
  },
});

const route = {
  destination: computed(string, "Range that is routed."),
  next_hop: computed(string, "An address, or `internet`."),
};

export const vpcRoutesLookup = lookup({
  noun: "routes",
  doc: "The static routes of a VPC. The platform's own are not among them.",
  attributes: {
    vpc_id: vpcId,
    id: computed(string, "The same as `vpc_id`."),
    routes: computed(listOf(object(route)), "The routes, in the platform's order."),
  },
  async read({ vpc_id: id }, api) {
    const routes = await findRoutes(api, id);
    if (!routes) throw new ApiError(`There is no VPC ${id}.`);
    return { id, routes: routes.map(({ destination, nextHop }) => ({ destination, next_hop: nextHop })) };
  },
});
