import { address, each, reversed } from "../../platform/spellings";
import type { Service } from "../../service";
import { gatewayKind } from "./gateways";
import { publicIpKind } from "./public-ips";
import { ruleKind } from "./security-group-rules";
import { defaultGroup, groupKind } from "./security-groups";
import { settings } from "./settings";
import { subnetKind } from "./subnets";
import { routeKind } from "./vpc-routes";
import { vpcKind } from "./vpcs";

export const network: Service = {
  name: "network",
  kinds: [vpcKind, subnetKind, gatewayKind, routeKind, groupKind, ruleKind, publicIpKind],
  settings,
  quotas: ["vpcs", "publicIps", "routesPerVpc"],
  setUp: defaultGroup,
  spellings: { remoteCidr: address, dnsServers: each(address), rules: reversed, routes: reversed },
};
