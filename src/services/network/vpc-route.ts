import * as v from "valibot";
import { type Api, cached } from "../../api/api";
import { ApiError, isGone } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { listAll } from "../../api/paging";
import { text } from "../../api/shapes";
import {
  addressType,
  canonicalAddress,
  canonicalCidr,
  checkCidr,
  checkId,
  cidrType,
  computed,
  identifier,
  idType,
  isRefusal,
  keyed,
  liesOutside,
  listOf,
  lookup,
  object,
  parentId,
  required,
  sameCidr,
  string,
  UNKNOWN,
} from "../../engine";
import { vpc } from "./vpc";

const Route = v.object({ destination: text, nextHop: text });
const SWITCHED_OFF = ["ROUTES_UNAVAILABLE", "ROUTE_INTERNET_UNAVAILABLE"].map(
  (code) => ({ code, never: true }) as const,
);

/** Null if the VPC is gone. */
async function findRoutes(api: Api, id: string | null) {
  const isFinal = (error: ApiError) => SWITCHED_OFF.some((pattern) => isRefusal(error, pattern));
  const read = () => listAll(api, { path: path`/vpcs/${id}/routes`, key: "routes", item: Route, isFinal });
  return read().catch(async (error: unknown) => {
    // A 404 here may also mean that the VPC has no router, or that routing is off. Only the VPC's own counts.
    if (!isGone(error)) throw error;
    if (!(await vpc.find(api, { id }))) return null;
    return read().catch((again: unknown) => {
      if (!(again instanceof ApiError) || !isGone(again)) throw again;
      throw again.with("The VPC exists, so it has no router or routing is switched off.", { shape: "other" });
    });
  });
}

const insistOn = (canonical: string | undefined, written: string) =>
  canonical && canonical !== written
    ? `The platform stores "${written}" in another form. Write "${canonical}".`
    : undefined;

const replace = "the platform cannot edit a route";
const OTHER_ROUTE =
  "A delete rechecks all of the VPC's routes, so this is about another one. Fix or remove that first.";

export const vpcRoute = keyed({
  noun: "route",
  doc: "A static route in a VPC.",
  key: ["vpc_id", "destination"],
  path: "/vpcs/{vpc_id}/routes",
  list: { key: "routes", use: "read" },
  createPath: "/vpcs/{vpc_id}/routes",
  attributes: {
    id: identifier("`{vpc_id}/{destination}`."),
    vpc_id: parentId("frostmoln_vpc", "VPC that the route is in.", replace),
    destination: required(cidrType, "Address range to route, such as `192.168.0.0/24`. It cannot be `::/0`.", {
      replace,
      check: (cidr) => checkCidr(cidr) ?? insistOn(canonicalCidr(cidr), cidr),
    }),
    next_hop: required(
      addressType,
      "Where to send the traffic: an address in one of the VPC's subnets, or `internet`.",
      {
        replace,
        check: (hop) => insistOn(hop.toLowerCase() === "internet" ? "internet" : canonicalAddress(hop), hop),
      },
    ),
  },
  // Each write rewrites the VPC's whole table, so writers collide.
  lock: "vpc_id",
  retries: [{ code: "ROUTE_WRITE_CONFLICT" }, ...SWITCHED_OFF],
  advice: (verb, { vpc_id, destination }): Record<string, string> =>
    verb === "delete"
      ? { ROUTE_NEXT_HOP_UNREACHABLE: OTHER_ROUTE, ROUTE_QUOTA_EXCEEDED: OTHER_ROUTE, invalid_input: OTHER_ROUTE }
      : {
          ROUTE_EXISTS: `A destination has one route. To manage that one, import ${vpc_id}/${destination}.`,
          ROUTE_DEFAULT_PROVIDED_BY_GATEWAY: "The gateway provides this route, so remove the resource.",
          ROUTE_NEXT_HOP_UNREACHABLE: "next_hop must be a usable address in one of the VPC's subnets.",
          ROUTE_NO_INTERNET_GATEWAY: "Add a frostmoln_gateway, and name it in this route's depends_on.",
          ROUTE_SHADOWS_ATTACHED_SUBNET: "Choose a destination outside the VPC's subnets.",
        },

  validate({ destination, next_hop }, { warn }) {
    if (next_hop === "internet") return;
    const hop = next_hop === UNKNOWN ? "the next hop" : next_hop;
    if (destination === "0.0.0.0/0") {
      warn("This route stops the VPC's public IPs from answering", `Their replies will go to ${hop}.`, "destination");
    }
    warn(
      "The next hop may send from any address",
      `To forward traffic, the instance at ${hop} is allowed to send from addresses that are not its own. Route only through one that you trust.`,
      "next_hop",
    );
  },
  plan({ prior, planned, error }) {
    if (prior || planned.destination !== "::/0") return;
    error("The platform refuses a route to ::/0", "Route a narrower range, or remove the resource.", "destination");
  },
  async verify({ vpc_id: id, next_hop: hop }, api) {
    if (hop === undefined || hop === "internet") return undefined;
    if (!canonicalAddress(hop)) return { next_hop: `${JSON.stringify(hop)} is neither an address nor "internet".` };
    // The same apply may make its subnet, so only the VPC's range can be asked for.
    const range = id && (await vpc.find(api, { id }))?.shown.cidr;
    const isOutside = hop.includes(":") === range?.includes(":") && liesOutside(hop, range);
    return { next_hop: isOutside && `${hop} is not within the VPC's range, ${range}.` };
  },
  async find({ api, known, refreshing, parse }) {
    const read = () => findRoutes(api, known.vpc_id ?? null);
    const routes = await (refreshing ? cached(api, `routes of ${known.vpc_id}`, read) : read());
    const route = routes?.find(({ destination }) => sameCidr(destination, known.destination ?? ""));
    return route ? parse(route) : null;
  },
  delete: ({ prior, remove }) => remove({ query: { destination: prior.destination ?? "" } }),
});

const route = object({
  destination: computed(string, "Address range that is routed."),
  next_hop: computed(string, "Where the traffic is sent: an address, or `internet`."),
});

export const vpcRoutesLookup = lookup({
  noun: "routes",
  doc: "The static routes of a VPC, without the platform's own routes.",
  attributes: {
    vpc_id: required(idType, "ID of the VPC.", { check: checkId }),
    id: computed(string, "The same as `vpc_id`."),
    routes: computed(listOf(route), "The routes, in the platform's order."),
  },
  async read({ vpc_id: id }, api) {
    const routes = await findRoutes(api, id);
    if (!routes) throw new ApiError(`There is no VPC ${id}.`);
    return { id, routes: routes.map(({ destination, nextHop }) => ({ destination, next_hop: nextHop })) };
  },
});
