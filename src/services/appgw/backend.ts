import ipaddr from "ipaddr.js";
import { idKey } from "../../api/ids";
import {
  addressType,
  bool,
  checkAddress,
  computed,
  entity,
  identifier,
  liesOutside,
  nullableString,
  number,
  oneOf,
  optional,
  optionalComputed,
  type PlatformProvider,
  perRun,
  required,
  strictTags,
  string,
  type Unknown,
  wholeNumber,
} from "../../engine";
import { checkPort, gatewayId, LIMIT_ADVICE, NEEDS_APPLY, POOL, partRoute, poolId, timestamps } from "./common";
import { applicationGateway } from "./gateway";

const replace = "the platform cannot edit a backend";

function checkBackendAddress(address: string): string | undefined {
  const problem = checkAddress(address);
  if (problem) return problem;
  const isUnreachable = ["loopback", "linkLocal", "multicast", "unspecified"].includes(ipaddr.process(address).range());
  return isUnreachable
    ? `The gateway cannot reach ${address}. Use the backend's private address in the VPC.`
    : undefined;
}

/** The pool and port of each backend that this plan makes. One that is not known yet is "?". */
const newBackends = perRun(() => new Set<string>());
const placeOf = (pool: string | Unknown | null, port: number | Unknown | null) =>
  `${typeof pool === "string" ? idKey(pool) : "?"} ${typeof port === "number" ? port : "?"}`;

/** Whether the plan so far makes a backend in this pool that may have this port. */
export const plansBackend = (provider: PlatformProvider, pool: string | Unknown, port: number): boolean =>
  [port, null].some((one) => newBackends(provider).has(placeOf(pool, one)));

const madeBackends = perRun(() => new Set<string>());
export const wasMadeInThisRun = (provider: PlatformProvider, id: unknown): boolean =>
  typeof id === "string" && madeBackends(provider).has(idKey(id));

export const backend = entity({
  noun: "backend",
  doc: "An address and port in a backend pool of an application gateway.",
  notes: `The backend's security group must let the gateway in, which \`frostmoln_appgw_backend_authorization\` sees to. Deleting a backend does not close that path.

A backend cannot be drained: it gets traffic until a config apply removes it.

${NEEDS_APPLY}`,
  // Only newer servers can read a backend by its ID.
  ...partRoute(`${POOL}/backends`),
  list: { key: "backends", use: "read" },
  nameAttribute: "address",
  tags: strictTags,
  attributes: {
    id: identifier("ID of the backend."),
    gateway_id: gatewayId,
    pool_id: poolId,
    address: optionalComputed(addressType, "IP address within the gateway's VPC. A new backend needs it.", {
      replace,
      check: checkBackendAddress,
    }),
    port: required(number, "Port that it listens on.", { replace, check: checkPort }),
    weight: optionalComputed(number, "Its share of the traffic, against the others'.", {
      replace,
      check: wholeNumber(1),
    }),
    source_kind: optionalComputed(string, "Only `address`.", { replace, check: oneOf(["address"]) }),
    source_id: optional(string, "Reserved by the platform, which refuses any value.", {
      replace,
      check: () => "The platform does not take it yet. Give the backend's address instead.",
    }),
    status: computed(
      string,
      "`healthy`, `unhealthy`, `draining` or `unknown`. So far the platform always says `unknown`.",
    ),
    status_observed_at: computed(nullableString, "When the status was last seen."),
    enabled: computed(bool, "Whether it takes traffic."),
    ...timestamps,
  },
  plan({ prior, config, planned, provider, error }) {
    if (prior) return;
    if (config.address === null) error("address is missing", "A new backend needs its IP address.", "address");
    newBackends(provider).add(placeOf(planned.pool_id, planned.port));
  },
  async completeCreate({ id, provider }) {
    madeBackends(provider).add(idKey(id));
  },
  async verify({ gateway_id: id, address }, api) {
    const range = id && (await applicationGateway.get(api, { id })).shown.vpc_cidr;
    return { address: liesOutside(address, range) && `${address} is outside the gateway's VPC, ${range}.` };
  },
  advice: () => LIMIT_ADVICE,
});
