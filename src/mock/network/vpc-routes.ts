import * as v from "valibot";
import type { Call, Routes } from "../http/call";
import {
  type Block,
  contains,
  formatAddress,
  formatCidr,
  isHostOf,
  knownCidr,
  parseAddress,
  parseCidr,
} from "../platform/addresses";
import type { Route, Vpc } from "../platform/records";
import { invalidInput, parse, Refusal, raise, requiredText } from "../platform/refusal";
import type { Tenant } from "../platform/tenant";

const RESERVED = ["100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "fe80::/10"].map(knownCidr);
const isReserved = (block: Block) => RESERVED.some((range) => contains(range, block));

export const routeSchema = v.object({ destination: requiredText, nextHop: requiredText });

export const routeWire = ({ destination, nextHop }: Route) => ({ destination: formatCidr(destination), nextHop });

const parseDestination = (text: string) => parseCidr(text) ?? raise(invalidInput(`destination ${text} is not a CIDR`));

/** Every write checks the whole table that it would leave. */
function checkTable(tenant: Tenant, vpc: Vpc, routes: Route[]): void {
  const subnets = [...vpc.subnets];
  for (const { nextHop } of routes) {
    const address = parseAddress(nextHop);
    if (address && !subnets.some((subnet) => isHostOf(subnet.block, address))) {
      throw new Refusal(400, "ROUTE_NEXT_HOP_UNREACHABLE", `${nextHop} is no host of any of the VPC's subnets`);
    }
  }
  const limit = tenant.settings.quota.routesPerVpc ?? Infinity;
  if (routes.length + routes.filter(({ destination }) => destination.length === 0).length > limit) {
    throw new Refusal(403, "ROUTE_QUOTA_EXCEEDED", `a VPC may have ${limit} routes`);
  }
}

function checkInternetHop(tenant: Tenant, vpc: Vpc, destination: Block): string {
  if (tenant.settings.routing === "noInternet") {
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

export function addRoute(tenant: Tenant, vpc: Vpc, input: v.InferOutput<typeof routeSchema>): Route {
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
  if (vpc.routes.has(key)) throw new Refusal(409, "ROUTE_EXISTS", `${key} already has a route`);
  const route = { destination, nextHop };
  checkTable(tenant, vpc, [...vpc.routes.values(), route]);
  vpc.routes.set(key, route);
  return route;
}

export function findRoute(vpc: Vpc, destination: string): Route {
  const key = formatCidr(parseDestination(destination));
  return vpc.routes.get(key) ?? raise(new Refusal(404, "ROUTE_NOT_FOUND", `${key} has no route`));
}

function withTable({ tenant, id }: Call, status: number, write?: (vpc: Vpc) => void): Response {
  const { routing, routeWriteTime } = tenant.settings;
  if (routing === "unavailable") throw new Refusal(503, "ROUTES_UNAVAILABLE", "this deployment has no VPC routes");
  if (routing === "off") throw new Refusal(404, "not_found", "not found");
  const vpc = tenant.vpcs.require(id);
  if (write) {
    if (Date.now() < vpc.routesWrittenAt + routeWriteTime) {
      throw new Refusal(409, "ROUTE_WRITE_CONFLICT", "another write to this route table is under way");
    }
    write(vpc);
    vpc.routesWrittenAt = Date.now();
  }
  return Response.json({ routes: [...vpc.routes.values()].map(routeWire) }, { status });
}

export const routeTableRoutes: Routes = {
  "GET /vpcs/:id/routes": (call) => withTable(call, 200),
  "POST /vpcs/:id/routes": (call) =>
    withTable(call, 201, (vpc) => addRoute(call.tenant, vpc, parse(routeSchema, call.body))),
  "DELETE /vpcs/:id/routes": (call) =>
    withTable(call, 200, (vpc) => {
      const route = findRoute(vpc, call.query.destination ?? "");
      const remaining = [...vpc.routes.values()].filter((each) => each !== route);
      checkTable(call.tenant, vpc, remaining);
      vpc.routes.delete(formatCidr(route.destination));
    }),
};
