import * as v from "valibot";
import type { Call } from "../../http/call";
import { kind } from "../../kind/kind";
import {
  type Block,
  contains,
  formatAddress,
  formatCidr,
  isHostOf,
  knownCidr,
  parseAddress,
  parseCidr,
} from "../../platform/addresses";
import { newRecord } from "../../platform/record";
import { invalidInput, parse, Refusal, raise, requiredText } from "../../platform/refusal";
import { json, type Reply } from "../../platform/reply";
import type { Tenant } from "../../platform/tenant";
import { type Route, routes, type Vpc, vpcs } from "./records";
import { settings } from "./settings";

const RESERVED = ["100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "fe80::/10"].map(knownCidr);
const isReserved = (block: Block) => RESERVED.some((range) => contains(range, block));

const routeSchema = v.object({ destination: requiredText, nextHop: requiredText });

const routeWire = ({ destination, nextHop }: Route) => ({ destination: formatCidr(destination), nextHop });

const parseDestination = (text: string) => parseCidr(text) ?? raise(invalidInput(`destination ${text} is not a CIDR`));

/** Every write checks the whole table that it would leave. */
function checkTable(tenant: Tenant, vpc: Vpc, table: Route[]): void {
  const subnets = [...vpc.subnets];
  for (const { nextHop } of table) {
    const address = parseAddress(nextHop);
    if (address && !subnets.some((subnet) => isHostOf(subnet.block, address))) {
      throw new Refusal(400, "ROUTE_NEXT_HOP_UNREACHABLE", `${nextHop} is no host of any of the VPC's subnets`);
    }
  }
  const limit = tenant.settings.quota.routesPerVpc ?? Infinity;
  if (table.length + table.filter(({ destination }) => destination.length === 0).length > limit) {
    throw new Refusal(403, "ROUTE_QUOTA_EXCEEDED", `a VPC may have ${limit} routes`);
  }
}

function checkInternetHop(tenant: Tenant, vpc: Vpc, destination: Block): string {
  if (settings.of(tenant).routing === "noInternet") {
    throw new Refusal(503, "ROUTE_INTERNET_UNAVAILABLE", "this deployment has no internet next hop");
  }
  if (destination.length === 0) {
    throw new Refusal(409, "ROUTE_DEFAULT_PROVIDED_BY_GATEWAY", "the gateway provides the default route");
  }
  if (!vpc.gateway) throw new Refusal(400, "ROUTE_NO_INTERNET_GATEWAY", "the VPC has no internet-facing gateway");
  return "internet";
}

function checkAddressHop(text: string, destination: Block): string {
  const address = parseAddress(text) ?? raise(invalidInput(`nextHop ${text} is neither an address nor "internet"`));
  if (address.bits !== destination.bits) throw invalidInput("destination and nextHop are of different families");
  if (isReserved(address)) throw new Refusal(409, "ROUTE_NEXT_HOP_RESERVED", `${text} is in a platform range`);
  return formatAddress(address, address.first);
}

function addRoute(tenant: Tenant, vpc: Vpc, input: v.InferOutput<typeof routeSchema>): Route {
  const destination = parseDestination(input.destination);
  const key = formatCidr(destination);
  if (key === "::/0") throw invalidInput("an IPv6 default route is not supported");
  const nextHop =
    input.nextHop === "internet"
      ? checkInternetHop(tenant, vpc, destination)
      : checkAddressHop(input.nextHop, destination);
  if (isReserved(destination)) throw new Refusal(409, "ROUTE_DESTINATION_RESERVED", `${key} is in a platform range`);
  if ([...vpc.subnets].some((subnet) => contains(subnet.block, destination))) {
    throw new Refusal(409, "ROUTE_SHADOWS_ATTACHED_SUBNET", `${key} lies within one of the VPC's subnets`);
  }
  if (routes.find(tenant, key, vpc)) throw new Refusal(409, "ROUTE_EXISTS", `${key} already has a route`);
  const route = { ...newRecord(tenant, "active", { name: key }), parent: vpc, destination, nextHop };
  checkTable(tenant, vpc, [...routes.all(tenant, vpc), route]);
  return routes.add(tenant, route);
}

function removeRoute(tenant: Tenant, vpc: Vpc, destination: string): void {
  const key = formatCidr(parseDestination(destination));
  const route = routes.find(tenant, key, vpc) ?? raise(new Refusal(404, "ROUTE_NOT_FOUND", `${key} has no route`));
  const remaining = routes.all(tenant, vpc).filter((each) => each !== route);
  checkTable(tenant, vpc, remaining);
  routes.remove(tenant, route);
}

/** Every route of the API answers with the VPC's whole table. */
function withTable({ tenant, params: [id = ""] }: Call, status: number, write?: (vpc: Vpc) => void): Reply {
  const { routing, routeWriteTime } = settings.of(tenant);
  if (routing === "unavailable") throw new Refusal(503, "ROUTES_UNAVAILABLE", "this deployment has no VPC routes");
  if (routing === "off") throw new Refusal(404, "not_found", "not found");
  const vpc = vpcs.require(tenant, id);
  if (write) {
    if (Date.now() < vpc.routesWrittenAt + routeWriteTime) {
      throw new Refusal(409, "ROUTE_WRITE_CONFLICT", "another write to this route table is under way");
    }
    write(vpc);
    vpc.routesWrittenAt = Date.now();
  }
  return json({ routes: routes.all(tenant, vpc).map(routeWire) }, status);
}

export const routeKind = kind(routes, {
  name: "routes",
  path: "/vpcs/:vpc/routes",
  wire: routeWire,
  create: { body: routeSchema, seedOnly: true, make: (input, { tenant, parent }) => addRoute(tenant, parent, input) },
  get: false,
  routes: {
    "GET /vpcs/:vpc/routes": (call) => withTable(call, 200),
    "POST /vpcs/:vpc/routes": (call) =>
      withTable(call, 201, (vpc) => addRoute(call.tenant, vpc, parse(routeSchema, call.body))),
    "DELETE /vpcs/:vpc/routes": (call) =>
      withTable(call, 200, (vpc) => removeRoute(call.tenant, vpc, call.query.destination ?? "")),
  },
  control: {
    parentField: "vpcId",
    sharedFields: [],
    patch: { body: v.object({ nextHop: requiredText }), apply: (route, input) => Object.assign(route, input) },
  },
});
