import * as v from "valibot";
import {
  defaulted,
  entity,
  identifier,
  idType,
  isBlank,
  KEEP,
  nonZero,
  notEmpty,
  object,
  oneOf,
  optional,
  required,
  shapeOf,
  string,
  timestamps,
  UNKNOWN,
  wholeBody,
  wholeNumber,
} from "../../engine";
import { balancerId, fixed, isL4, notOnL4, partOfBalancer, protocol, protocolNotOnL4 } from "./parts";

const persistence = {
  type: required(string, "How a client is recognised: `SOURCE_IP`, `HTTP_COOKIE` or `APP_COOKIE`.", {
    check: oneOf(["SOURCE_IP", "HTTP_COOKIE", "APP_COOKIE"]),
  }),
  cookie_name: optional(string, "Name of your application's session cookie. Required for `APP_COOKIE`."),
  persistence_timeout: optional(nonZero, "Seconds for which a client stays with its member.", {
    check: wholeNumber(1, 2 ** 31 - 1),
  }),
  persistence_granularity: optional(string, "Netmask within which addresses count as one client."),
};

// The platform writes "none" as an empty type.
const readPersistence = v.pipe(
  v.object({ sessionPersistence: v.nullish(shapeOf(persistence)) }),
  v.transform(({ sessionPersistence }) => (sessionPersistence?.type ? sessionPersistence : null)),
);

export const pool = entity({
  ...partOfBalancer,
  noun: "pool",
  doc: "A group of servers among which a load balancer spreads a listener's traffic.",
  notes:
    "Removing `listener_id` leaves the link in place, and replaces nothing.\n\nThe platform most likely ignores the removal of `session_persistence`. If it does, the apply fails, and you need `-replace` to remove the value.",
  path: "/load-balancers/{load_balancer_id}/pools",
  list: { key: "pools" },
  loses: "its members and its health monitor, also those that a scale group or another state added",
  attributes: {
    id: identifier("ID of the pool."),
    load_balancer_id: balancerId,
    listener_id: optional(
      idType,
      "Listener whose traffic the pool gets. Set this or the listener's `default_pool_id`.",
      {
        references: "frostmoln_lb_listener",
        replace: fixed,
        replaceIf: (planned) => !isBlank(planned),
        showDrift: "ifSet",
        absent: null,
      },
    ),
    name: required(string, "Name of the pool.", { check: notEmpty, alwaysSend: true }),
    protocol,
    lb_algorithm: required(
      string,
      "How traffic is spread over the members: `round_robin`, `least_connections`, `source_ip` or `source_ip_port`. An `l4` balancer accepts only `source_ip_port`.",
      { check: oneOf(["round_robin", "least_connections", "source_ip", "source_ip_port"]), alwaysSend: true },
    ),
    proxy_protocol: defaulted(
      string,
      "none",
      "Version of the PROXY protocol header that is sent to members: `none`, `v1` or `v2`.",
      {
        absent: KEEP,
        unchangeable: "for another version, create a new pool",
        check: oneOf(["none", "v1", "v2"]),
      },
    ),
    session_persistence: optional(object(persistence), "Sends all of a client's requests to the same member.", {
      read: readPersistence,
      send: (wanted) => (wanted ? wholeBody(persistence, wanted) : { type: "" }),
      alwaysSend: true,
    }),
    ...timestamps,
  },
  validate({ session_persistence: wanted }, { error }) {
    if (wanted === UNKNOWN || wanted?.type !== "APP_COOKIE" || !isBlank(wanted.cookie_name)) return;
    const cure = "Set cookie_name, or use HTTP_COOKIE, for which the balancer sets a cookie of its own.";
    error("APP_COOKIE needs the cookie's name", cure, "session_persistence");
  },
  // The vendor's provider also stores a link that the listener made, so its removal is no reason to replace.
  plan({ prior, planned, action, warn }) {
    if (!prior?.listener_id || !isBlank(planned.listener_id) || action() === "replace") return;
    const detail = "listener_id only leaves the state. To cut the link, apply with -replace.";
    warn("The pool stays linked to its listener", detail, "listener_id");
  },
  async verify({ load_balancer_id: id, protocol, lb_algorithm = "source_ip_port" }, api) {
    if (!(await isL4(api, id))) return undefined;
    return {
      lb_algorithm: lb_algorithm !== "source_ip_port" && notOnL4("source_ip_port"),
      protocol: protocolNotOnL4(protocol),
    };
  },
});
