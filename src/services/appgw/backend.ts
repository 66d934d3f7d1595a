import ipaddr from "ipaddr.js";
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
  required,
  strictTags,
  string,
  wholeNumber,
} from "../../engine";
import {
  checkPort,
  deleteAndWarn,
  gatewayId,
  LIMIT_ADVICE,
  NEEDS_APPLY,
  POOL,
  partRoute,
  poolId,
  timestamps,
} from "./common";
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
  plan({ prior, config, error }) {
    if (!prior && config.address === null)
      error("address is missing", "A new backend needs its IP address.", "address");
  },
  async verify({ gateway_id: id, address }, api) {
    const range = id && (await applicationGateway.get(api, { id })).shown.vpc_cidr;
    return { address: liesOutside(address, range) && `${address} is outside the gateway's VPC, ${range}.` };
  },
  advice: () => LIMIT_ADVICE,
  delete: deleteAndWarn("A deleted backend still gets traffic, and its authorization stays open", "a config apply"),
});
