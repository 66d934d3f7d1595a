import * as v from "valibot";
import { addRoute, findRoute, routeSchema, routeWire } from "../network/vpc-routes";
import { formatCidr } from "../platform/addresses";
import type { Spell } from "../platform/ids";
import type { Route, Vpc } from "../platform/records";
import { parse, requiredText } from "../platform/refusal";
import type { Tenant } from "../platform/tenant";
import type { ObjectKind } from "./object-kind";

function view(spell: Spell, vpc: Vpc, route: Route) {
  const vpcId = spell("vpc", vpc.id);
  return { id: `${vpcId}/${formatCidr(route.destination)}`, vpcId, ...routeWire(route) };
}

/** Routes have no ID of their own, so they go by `{vpcId}/{destination}`. */
function locate(tenant: Tenant, id: string): [Vpc, Route] {
  const [vpcId = "", ...destination] = id.split("/");
  const vpc = tenant.vpcs.require(vpcId);
  return [vpc, findRoute(vpc, destination.join("/"))];
}

export const routes: ObjectKind = {
  list: (tenant, spell) =>
    [...tenant.vpcs.values()].flatMap((vpc) => [...vpc.routes.values()].map((route) => view(spell, vpc, route))),
  get: (tenant, spell, id) => view(spell, ...locate(tenant, id)),
  seed(tenant, spell, body) {
    const input = parse(v.strictObject({ ...routeSchema.entries, vpcId: requiredText }), body);
    const vpc = tenant.vpcs.require(input.vpcId);
    return view(spell, vpc, addRoute(tenant, vpc, input));
  },
  patch(tenant, spell, id, body) {
    const [vpc, route] = locate(tenant, id);
    route.nextHop = parse(v.strictObject({ nextHop: requiredText }), body).nextHop;
    return view(spell, vpc, route);
  },
  remove(tenant, id) {
    const [vpc, route] = locate(tenant, id);
    vpc.routes.delete(formatCidr(route.destination));
  },
};
