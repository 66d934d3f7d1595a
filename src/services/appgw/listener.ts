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
  optional(unorderedListOf(sourceType), `${doc} A single address is sent as a range of one.`, {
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
  doc: "A public port of an application gateway.",
  notes: `Any change but one of tags replaces the listener, a new certificate included. Its port then closes at once, and its routes and WAF attachment are recreated. \`create_before_destroy\` cannot help, since two listeners cannot share a port.

A certificate that the platform issues (\`source\` is \`acmeDns01\`) is ordered outside Terraform, and can be named here by its ID.

The port opens as soon as the listener exists. ${NEEDS_APPLY}

Port 9000 is the gateway's own. A \`tcp\` listener takes no routes and no WAF policy. Its pool must have the protocol \`http\`, use no cookie affinity and serve no route. Behind a range of ports, the pool's health check needs a \`port\` of its own. Do not put one pool behind both a listener with a range and one without: the platform accepts that, and then refuses every config apply.`,
  ...partRoute(`${GATEWAY}/listeners`),
  tags: strictTags,
  attributes: {
    id: identifier("ID of the listener."),
    gateway_id: gatewayId,
    name: required(string, "Name of the listener.", { replace, check: notEmpty }),
    protocol: required(string, "`http`, `https` or `tcp`.", { replace, check: oneOf(["http", "https", "tcp"]) }),
    port: required(number, "The port, or the first of a range.", { replace, check: checkPort }),
    port_range_end: optional(nonZero, "For `tcp`: the last port of a range of at most 512.", {
      replace,
      check: checkPort,
    }),
    backend_pool_id: optional(idType, "For `tcp`, where it is required: the pool that gets the connections.", {
      references: "frostmoln_appgw_backend_pool",
      replace,
      check: checkId,
    }),
    default_certificate_id: optional(idType, "For `https`: the certificate for a name that no other one covers.", {
      references: "frostmoln_appgw_certificate",
      replace,
      check: checkId,
    }),
    sni_certificate_ids: optional(
      unorderedListOf(idType),
      "For `https`: further certificates, chosen by the name asked for.",
      {
        references: "frostmoln_appgw_certificate",
        replace,
        check: eachElement(checkId),
      },
    ),
    tls_min_version: optionalComputed(nullableString, "`1.2` (the platform's default) or `1.3`. Null for `tcp`.", {
      replace,
      check: oneOf(["1.2", "1.3"]),
    }),
    tls_cipher_profile: optionalComputed(
      nullableString,
      "`intermediate` (the platform's default) or `modern`. Null for `tcp`.",
      { replace, check: oneOf(["modern", "intermediate"]) },
    ),
    redirect_to_https: defaulted(bool, false, "Whether every request is redirected to HTTPS.", { replace }),
    allowed_cidrs: sources("The only sources that may connect. Left out, all may."),
    denied_cidrs: sources("Sources that may not connect."),
    geo_block_mode: optionalComputed(string, "`off`, or whether to `allow` or `deny` the `geo_countries`.", {
      replace,
      check: oneOf(["off", "allow", "deny"]),
    }),
    geo_countries: optional(unorderedListOf(string), "Two-letter ISO country codes, such as `SE`.", {
      replace,
      check: eachElement(matching(/^[a-z]{2}$/i, 'Each must be a two-letter ISO code, such as "SE".')),
      references: async (codes) => codes.map(checkCountry).find(Boolean),
    }),
    rate_limit_rps: rate("Requests a second from one source. For `tcp` it counts connections."),
    rate_limit_burst: rate("How many may come at once from one source."),
    max_connections: optional(nonZero, "Most open connections. The gateway's flavor caps it too.", {
      replace,
      check: wholeNumber(1, 200_000),
    }),
    waf_policy_id: attachedPolicyId,
    enabled: computed(bool, "Whether it takes traffic."),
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
