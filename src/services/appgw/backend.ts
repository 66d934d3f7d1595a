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
  notes: `The backend's security group must allow traffic from the gateway, so add a \`frostmoln_appgw_backend_authorization\`. Deleting a backend does not revoke that.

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
    address: optionalComputed(
      addressType,
      "IP address of the backend, within the gateway's VPC, such as the `private_ip` of a `frostmoln_instance`. Required for a new backend.",
      {
        replace,
        check: checkBackendAddress,
      },
    ),
    port: required(number, "Port that the backend listens on.", { replace, check: checkPort }),
    weight: optionalComputed(number, "The backend's share of the traffic, relative to the other backends' weights.", {
      replace,
      check: wholeNumber(1),
    }),
    source_kind: optionalComputed(string, "How the backend is identified. Only `address` is supported.", {
      replace,
      check: oneOf(["address"]),
    }),
    source_id: optional(string, "Do not set this: it is reserved, and the platform refuses any value.", {
      replace,
      check: () => "The platform does not take it yet. Give the backend's address instead.",
    }),
    status: computed(
      string,
      "`healthy`, `unhealthy`, `draining` or `unknown`. So far the platform always says `unknown`.",
    ),
    status_observed_at: computed(nullableString, "Time when the platform last checked the status."),
    enabled: computed(bool, "Whether the backend receives traffic."),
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
