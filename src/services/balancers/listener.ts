import * as v from "valibot";
import {
  bool,
  canonicalCidr,
  checkCidr,
  cidrType,
  computed,
  entity,
  identifier,
  idType,
  isBlank,
  isKnown,
  KEEP,
  mapOf,
  notEmpty,
  number,
  optional,
  optionalComputed,
  required,
  slot,
  string,
  timestamps,
  unorderedListOf,
  wholeNumber,
} from "../../engine";
import { balancerId, isL4, notOnL4, partOfBalancer, port, protocol, protocolNotOnL4 } from "./parts";

const EVERYONE = '["0.0.0.0/0"]';

function checkSources(cidrs: readonly string[]): string | undefined {
  const wrong = cidrs.find((cidr) => canonicalCidr(cidr) === undefined);
  return wrong === undefined ? undefined : checkCidr(wrong);
}

/**
 * Set once this provider has written `default_pool_id`. The vendor's also stores a link that the pool made, and
 * clearing that one would cut the traffic.
 */
const linkedHere = slot("linked_here_v1", v.literal(true));

export const listener = entity({
  ...partOfBalancer,
  noun: "listener",
  doc: "A port on which a load balancer accepts traffic.",
  notes: `Link a listener and its pool from one side only, usually with the pool's \`listener_id\`. The other side then stays null.

The platform most likely ignores the removal of \`default_pool_id\` or \`insert_headers\`. If it does, the apply fails, and you need \`-replace\` to remove the value.`,
  path: "/load-balancers/{load_balancer_id}/listeners",
  list: { key: "listeners" },
  // State has 0 for a limit of 0 and for none alike.
  extra: v.object({ connectionLimit: v.nullish(v.number()) }),
  attributes: {
    id: identifier("ID of the listener."),
    load_balancer_id: balancerId,
    name: required(string, "Name of the listener.", { check: notEmpty, alwaysSend: true }),
    protocol,
    protocol_port: port("Port to listen on."),
    allowed_cidrs: required(
      unorderedListOf(cidrType),
      `Client address ranges that may connect. All others are denied. To allow everyone, write \`${EVERYONE}\`. An \`l4\` balancer accepts only that or \`["::/0"]\`.`,
      {
        check: checkSources,
        alwaysSend: true,
        // A listener from the portal may have none, and the platform refuses an empty list.
        send: (cidrs) => (cidrs.length > 0 ? cidrs : undefined),
        absent: [],
      },
    ),
    insert_headers: optional(mapOf(string), 'Headers to add to requests, such as `{ "X-Forwarded-For" = "true" }`.'),
    default_pool_id: optional(idType, "Pool that gets the traffic. Set this or the pool's `listener_id`.", {
      references: "frostmoln_lb_pool",
      showDrift: "ifSet",
    }),
    tls_certificate_id: optional(
      string,
      "ID of the secret that holds the TLS certificate for a `terminated_https` listener. It is sent as written. The platform does not document how to create that secret, and nothing shows that a `frostmoln_secret` or a `frostmoln_appgw_certificate` works here. It cannot be changed.",
      {
        absent: KEEP,
        unchangeable: "the platform would keep using the old certificate, so create a new listener for another one",
      },
    ),
    connection_limit: optionalComputed(number, "Maximum number of open connections. `-1` means no limit.", {
      check: wholeNumber(-1, 2 ** 31 - 1),
    }),
    admin_state_up: computed(bool, "Whether the listener is enabled."),
    ...timestamps,
  },
  plan({ prior, planned, changed, action, privateState, warn, error }) {
    // Not in validation, since a listener from the portal may have none, and can be imported.
    if (isBlank(planned.allowed_cidrs) && changed("allowed_cidrs")) {
      const detail = `An empty list would let nobody in. For everyone, write ${EVERYONE}.`;
      error("Invalid allowed_cidrs", detail, "allowed_cidrs");
    }
    const isRemoved = prior?.default_pool_id && isBlank(planned.default_pool_id) && action() !== "replace";
    if (!isRemoved || privateState.get(linkedHere)) return;
    warn(
      "The listener stays linked to its pool",
      "default_pool_id only leaves the state, since the link may come from the pool's listener_id. To cut it, apply with -replace.",
      "default_pool_id",
    );
  },
  create({ default_pool_id }, { privateState }) {
    if (default_pool_id) privateState.set(linkedHere, true);
    return {};
  },
  async update({ input, privateState, get, step, write }) {
    const { default_pool_id, insert_headers, connection_limit } = input;
    if (default_pool_id) privateState.set(linkedHere, true);
    const link = privateState.get(linkedHere) ? (["default_pool_id"] as const) : [];
    await step(["name", "allowed_cidrs", "insert_headers", "connection_limit", "tags", ...link], async (changes) => {
      // An absent key may mean "clear", so what is set goes along. That includes a link which the pool made.
      const { shown, extra } = await get();
      const resent = {
        defaultPoolId: default_pool_id || shown.default_pool_id || undefined,
        insertHeaders: insert_headers?.size ? insert_headers : undefined,
        connectionLimit: connection_limit || (extra.connectionLimit ?? undefined),
      };
      await write({ method: "PUT", body: { ...resent, ...changes } });
    });
  },
  async verify({ load_balancer_id: id, protocol, allowed_cidrs }, api) {
    if (!(await isL4(api, id))) return undefined;
    const filters = isKnown(allowed_cidrs) && allowed_cidrs && !["0.0.0.0/0", "::/0"].includes(allowed_cidrs.join());
    return { allowed_cidrs: filters && notOnL4(`${EVERYONE} or ["::/0"]`), protocol: protocolNotOnL4(protocol) };
  },
});
