import type { Api } from "../../api/api";
import { factsOf, isGone } from "../../api/api-error";
import { perform } from "../../api/operations";
import {
  addressType,
  canonicalAddress,
  canonicalCidr,
  checkCidr,
  cidrType,
  sameAddress,
  sameCidr,
} from "../../engine/addresses";
import { checkId, identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { required, UNKNOWN } from "../../framework";
import { findRoutes, nullIfVpcIsGone, routesPath } from "./routes";

type Place = { readonly vpc_id: string | null; readonly destination: string | null };

const idFor = ({ vpc_id, destination }: Place) => `${vpc_id}/${destination}`;

const store = (place: Place) => ({
  path: routesPath(place.vpc_id),
  async find(api: Api) {
    const routes = await findRoutes(api, place.vpc_id);
    const route = routes?.find(({ destination }) => sameCidr(destination, place.destination ?? ""));
    return route ? { ...route, id: idFor(place) } : null;
  },
});

const insistOn = (canonical: string | undefined, text: string) =>
  canonical && canonical !== text ? `The platform stores "${text}" in another form. Write "${canonical}".` : undefined;

const replace = "the platform cannot edit a route";
const OTHER_ROUTE =
  "A delete rechecks all of the VPC's routes, so this is about another one. Mend or remove that first.";

export const vpcRoute = objectResource({
  noun: "route",
  doc: "A static route in a VPC.",
  attributes: {
    id: identifier("`{vpc_id}/{destination}`."),
    vpc_id: required(idType, "VPC that it is in.", { replace, check: checkId }),
    destination: required(cidrType, "Range to route, such as `192.168.0.0/24`.", {
      replace,
      check: (cidr) => checkCidr(cidr) ?? insistOn(canonicalCidr(cidr), cidr),
    }),
    next_hop: required(addressType, "An address in one of the VPC's subnets, or `internet`.", {
      replace,
      check: (hop) => insistOn(hop.toLowerCase() === "internet" ? "internet" : canonicalAddress(hop), hop),
    }),
  },
  identity: ["vpc_id", "destination"],
  idFor,
  store,
  advice: (verb, place): Record<string, string> =>
    verb === "delete"
      ? { ROUTE_NEXT_HOP_UNREACHABLE: OTHER_ROUTE, ROUTE_QUOTA_EXCEEDED: OTHER_ROUTE, invalid_input: OTHER_ROUTE }
      : {
          ROUTE_EXISTS: `A destination has one route. To manage that one, import ${idFor(place)}.`,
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

  observe: ({ destination, nextHop }) => ({ destination, next_hop: nextHop }),
  create: ({ destination, next_hop }) => ({ body: { destination, nextHop: next_hop } }),
  matches: ({ nextHop }, { next_hop }) => sameAddress(nextHop, next_hop ?? ""),

  async delete(_, prior, { api, limit }) {
    const { path, find } = store(prior);
    const request = { method: "DELETE", path, query: { destination: prior.destination ?? "" } } as const;
    await perform(api, request, limit(), async (bounded) => !(await find(bounded))).catch((error: unknown) =>
      isGone(error) && factsOf(error).code === "ROUTE_NOT_FOUND" ? null : nullIfVpcIsGone(api, prior.vpc_id, error),
    );
  },
});
