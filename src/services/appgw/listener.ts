import type { Api } from "../../api/api";
import { path } from "../../api/endpoint";
import { listOnce } from "../../api/paging";
import {
  bool,
  canonicalAddress,
  canonicalCidr,
  checkCidr,
  checkId,
  computed,
  defaulted,
  entity,
  identifier,
  idType,
  matching,
  nonZero,
  notEmpty,
  nullableString,
  number,
  oneOf,
  optional,
  optionalComputed,
  required,
  sameCidr,
  shapeOf,
  spelled,
  strictTags,
  string,
  unorderedListOf,
  wholeNumber,
} from "../../engine";
import {
  attachedPolicyId,
  checkPort,
  eachElement,
  GATEWAY,
  gatewayId,
  LIMIT_ADVICE,
  NEEDS_APPLY,
  partRoute,
  timestamps,
} from "./common";
import { checkCountry } from "./countries";
import { flavors } from "./flavors";
import { applicationGateway } from "./gateway";
import { checkListener, poolConflict } from "./listener-rules";

const replace = "the platform cannot edit a listener";

/** Whether the platform wants host bits masked, or a prefix length at all, is not known. */
const checkSource = (text: string) => ((canonicalCidr(text) ?? canonicalAddress(text)) ? undefined : checkCidr(text));
/** The platform is only known to take ranges. */
const asRange = (text: string) => (canonicalAddress(text) ? `${text}/${text.includes(":") ? 128 : 32}` : text);
const sourceType = spelled((a, b) => sameCidr(asRange(a), asRange(b)));
const sources = (doc: string) =>
  optional(unorderedListOf(sourceType), `${doc} Each is a CIDR or a single address.`, {
    replace,
    check: eachElement(checkSource),
    send: (list) => list?.map(asRange),
  });
const rate = (doc: string) => optional(nonZero, doc, { replace, check: wholeNumber(1, 1_000_000) });

const Listed = shapeOf({
  name: computed(string, ""),
  port: computed(number, ""),
  port_range_end: computed(number, ""),
  backend_pool_id: computed(nullableString, ""),
});

export const listenersOf = (gatewayId: string, api: Api) =>
  listOnce(api, { path: path`/application-gateways/${gatewayId}/listeners`, item: Listed });

export const listener = entity({
  noun: "listener",
  doc: "A public port on which an application gateway accepts connections.",
  notes: `Replacing a listener, which even a new certificate requires, closes its port at once, and its routes and WAF attachment are recreated. \`create_before_destroy\` cannot help, since two listeners cannot share a port.

A certificate that the platform issues (\`source\` is \`acmeDns01\`) must be ordered outside Terraform. You can then use its ID here.

The port opens as soon as the listener exists. ${NEEDS_APPLY}

Port 9000 is reserved for the gateway itself. A \`tcp\` listener cannot have routes or a WAF policy. Its pool must have the protocol \`http\`, use no cookie affinity and serve no route. If the listener has a range of ports, the pool's health check must set \`port\`. Do not use one pool for both a listener with a range and one without: the platform accepts that, and then refuses every config apply.`,
  ...partRoute(`${GATEWAY}/listeners`),
  tags: strictTags,
  attributes: {
    id: identifier("ID of the listener."),
    gateway_id: gatewayId,
    name: required(string, "Name of the listener.", { replace, check: notEmpty }),
    protocol: required(string, "Protocol that clients use: `http`, `https` or `tcp`.", {
      replace,
      check: oneOf(["http", "https", "tcp"]),
    }),
    port: required(number, "Port to listen on, or the first port of a range.", { replace, check: checkPort }),
    port_range_end: optional(nonZero, "Last port of a range of at most 512 ports. Only for `tcp`.", {
      replace,
      check: checkPort,
    }),
    backend_pool_id: optional(idType, "Pool that gets the connections. Only for `tcp`, where it is required.", {
      references: "frostmoln_appgw_backend_pool",
      replace,
      check: checkId,
    }),
    default_certificate_id: optional(
      idType,
      "Certificate to serve if none of `sni_certificate_ids` matches the host name. Only for `https`.",
      {
        references: "frostmoln_appgw_certificate",
        replace,
        check: checkId,
      },
    ),
    sni_certificate_ids: optional(
      unorderedListOf(idType),
      "Further certificates, of which the gateway serves the one that matches the requested host name. Only for `https`.",
      {
        references: "frostmoln_appgw_certificate",
        replace,
        check: eachElement(checkId),
      },
    ),
    tls_min_version: optionalComputed(
      nullableString,
      "Oldest TLS version to accept: `1.2` (the platform's default) or `1.3`. Null for `tcp`.",
      {
        replace,
        check: oneOf(["1.2", "1.3"]),
      },
    ),
    tls_cipher_profile: optionalComputed(
      nullableString,
      "Set of TLS ciphers to accept: `intermediate` (the platform's default) or `modern`. Null for `tcp`.",
      { replace, check: oneOf(["modern", "intermediate"]) },
    ),
    redirect_to_https: defaulted(bool, false, "Whether every request is redirected to HTTPS.", { replace }),
    allowed_cidrs: sources("The only client addresses that may connect. If not set, all may."),
    denied_cidrs: sources("Client addresses that may not connect."),
    geo_block_mode: optionalComputed(
      string,
      "Filtering by country: `off`, `allow` to accept only the `geo_countries`, or `deny` to refuse them.",
      {
        replace,
        check: oneOf(["off", "allow", "deny"]),
      },
    ),
    geo_countries: optional(unorderedListOf(string), "Two-letter ISO country codes, such as `SE`.", {
      replace,
      check: eachElement(matching(/^[a-z]{2}$/i, 'Each must be a two-letter ISO code, such as "SE".')),
      references: async (codes) => codes.map(checkCountry).find(Boolean),
    }),
    rate_limit_rps: rate("Maximum requests per second from one client address. For `tcp`, it counts connections."),
    rate_limit_burst: rate("Maximum number of requests that one client address may send in a burst."),
    max_connections: optional(nonZero, "Maximum number of open connections. The gateway's flavor also sets a limit.", {
      replace,
      check: wholeNumber(1, 200_000),
    }),
    waf_policy_id: attachedPolicyId,
    enabled: computed(bool, "Whether the listener accepts traffic."),
    ...timestamps,
  },
  validate: (config, report) => checkListener(config, report),
  async plan({ prior, planned, action, ask, warn }) {
    const { gateway_id, backend_pool_id, port } = planned;
    if (action() === "update" || typeof gateway_id !== "string" || typeof backend_pool_id !== "string") return;
    const all = await ask((api) => listenersOf(gateway_id, api));
    // One with the same port is the one that this replaces.
    const conflict = poolConflict(planned, all?.filter((other) => ![port, prior?.port].includes(other.port)) ?? []);
    if (conflict) warn("This listener would stop the gateway's config applies", conflict, "backend_pool_id");
  },
  loses: ({ port }) =>
    `its routes and its WAF attachment until they are recreated. Port ${port} closes at once, and serves again only after a config apply`,
  async verify({ gateway_id, max_connections }, api) {
    if (!gateway_id || !max_connections) return undefined;
    const { flavor_id } = (await applicationGateway.get(api, { id: gateway_id })).shown;
    const most =
      (await listOnce(api, flavors)).find(({ id }) => id === flavor_id)?.max_concurrent_connections || Infinity;
    return { max_connections: max_connections > most && `The gateway's flavor, ${flavor_id}, allows at most ${most}.` };
  },
  advice: () => ({
    ...LIMIT_ADVICE,
    LISTENER_PORT_IN_USE: {
      text: "Another listener of the gateway has this port. Choose another, or import that listener. If this one replaces it, remove create_before_destroy.",
      at: "port",
    },
  }),
});
