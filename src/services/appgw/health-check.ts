import {
  bool,
  defaulted,
  identifier,
  keyed,
  nonZero,
  notEmpty,
  number,
  type Objection,
  oneOf,
  optional,
  optionalComputed,
  string,
  UNKNOWN,
  wholeNumber,
} from "../../engine";
import { checkPort, gatewayId, isSet, NEEDS_APPLY, POOL, poolId } from "./common";

const count = (doc: string) => optionalComputed(number, doc, { check: wholeNumber(1) });
const httpOnly = (doc: string) =>
  optionalComputed(string, `${doc} It cannot be set for a \`tcp\` check.`, { check: notEmpty });

const attributes = {
  id: identifier("`{gateway_id}/{pool_id}`."),
  gateway_id: gatewayId,
  pool_id: poolId,
  protocol: optionalComputed(string, "Protocol of the probe: `http`, `https` or `tcp`.", {
    check: oneOf(["http", "https", "tcp"]),
  }),
  path: httpOnly("Path to request, by default `/`."),
  expected_status: httpOnly("HTTP status, or range of statuses, that counts as healthy, by default `200-299`."),
  port: optional(nonZero, "Port to probe. Defaults to each backend's own port.", { check: checkPort }),
  proxy_protocol: defaulted(
    bool,
    false,
    "Whether a probe to `port` sends a PROXY protocol header. The pool must have `proxy_protocol` too.",
  ),
  interval_seconds: count("Seconds between probes."),
  timeout_seconds: count("Seconds that a probe may take. It must be less than `interval_seconds`."),
  healthy_threshold: count("Number of successful probes in a row after which a backend gets traffic again."),
  unhealthy_threshold: count("Number of failed probes in a row after which a backend gets no traffic."),
};
type Attributes = typeof attributes;

function slowProbe(timeout: unknown, interval: unknown): Objection<Attributes> | undefined {
  if (typeof timeout !== "number" || typeof interval !== "number" || timeout < interval) return undefined;
  const detail = `timeout_seconds is ${timeout}, and must be below interval_seconds, which is ${interval}. Set both.`;
  return { summary: "A probe could outlast its interval", detail, at: "timeout_seconds" };
}

export const healthCheck = keyed({
  noun: "health check",
  doc: "How an application gateway probes the backends of a pool. A pool has at most one.",
  notes: `Without a health check, a backend that is down still gets its share of the traffic.

${NEEDS_APPLY}`,
  key: ["gateway_id", "pool_id"],
  path: `${POOL}/health-check`,
  operations: "ignored",
  attributes,
  validate(config, { error }) {
    for (const name of ["path", "expected_status"] as const) {
      if (config.protocol !== "tcp" || !isSet(config[name])) continue;
      error(`${name} does not go with tcp`, "A tcp check only opens a connection. Remove it.", name);
    }
    const objection = slowProbe(config.timeout_seconds, config.interval_seconds);
    if (objection) error(objection.summary, objection.detail, objection.at);
  },
  plan({ prior, planned, changed, set, refuse }) {
    if (prior && changed("protocol") && planned.protocol === "tcp") set({ path: UNKNOWN, expected_status: UNKNOWN });
    const objection = slowProbe(planned.timeout_seconds, planned.interval_seconds);
    if (objection) refuse(objection);
  },
  verify: async ({ expected_status: status }) => ({
    expected_status: status && !/^\d{3}([-,] ?\d{3})*$/.test(status) && 'It must be like "200" or "200-299".',
  }),
  update: ({ input, sendChanged, write }) =>
    sendChanged((body) => {
      // The platform shows these two for a tcp check, but refuses them.
      const sent = input.protocol === "tcp" ? { ...body, path: undefined, expectedStatus: undefined } : body;
      return write({ method: "PUT", body: sent });
    }),
});
