import {
  defaulted,
  identifier,
  keyed,
  matching,
  number,
  oneOf,
  optional,
  required,
  string,
  timestamps,
  wholeNumber,
} from "../../engine";
import { balancerId, fixed, partOfBalancer, poolId } from "./parts";

const path = "/load-balancers/{load_balancer_id}/pools/{pool_id}/healthmonitor";

const count = (fallback: number, doc: string) =>
  defaulted(number, fallback, doc, { check: wholeNumber(1, 2 ** 31 - 1), alwaysSend: true });

/** The platform fills in `usual` where nothing is given, and has no other way to clear the value. */
const forHttp = (doc: string, usual: string, pattern: RegExp, rule: string) =>
  optional(string, `${doc} Only for \`http\` and \`https\`, where it defaults to \`${usual}\`.`, {
    showDrift: "ifSet",
    alwaysSend: true,
    send: (text) => text || usual,
    check: (text) => (text ? matching(pattern, rule)(text) : undefined),
  });

const httpCheck = {
  url_path: forHttp("Path to request.", "/", /^\//, 'It must start with "/", as in "/health".'),
  http_method: forHttp("HTTP method of the request.", "GET", /^[A-Za-z]+$/, 'Write a method such as "GET" or "HEAD".'),
  expected_codes: forHttp(
    "HTTP statuses that count as healthy, such as `200-299` or `200,202`.",
    "200",
    /^\d{3}(-\d{3}|(, ?\d{3})*)$/,
    'Write one status, a range or a list: "200", "200-299" or "200,202".',
  ),
};
const HTTP_NAMES = ["url_path", "http_method", "expected_codes"] as const;

export const healthMonitor = keyed({
  ...partOfBalancer,
  noun: "health monitor",
  doc: "Checks the members of a pool, so that those that fail get no traffic. A pool has at most one health monitor.",
  key: ["load_balancer_id", "pool_id"],
  path,
  createPath: path,
  attributes: {
    id: identifier("ID of the health monitor."),
    load_balancer_id: balancerId,
    pool_id: poolId,
    type: required(string, "Protocol of the check: `tcp`, `http` or `https`.", {
      replace: fixed,
      check: oneOf(["tcp", "http", "https"]),
    }),
    delay: count(5, "Seconds between checks."),
    timeout: count(3, "Seconds to wait for an answer."),
    max_retries: count(3, "Number of checks in a row that a member must pass to count as healthy."),
    ...httpCheck,
    ...timestamps,
  },
  validate(config, { error }) {
    if (config.type !== "tcp") return;
    for (const name of HTTP_NAMES) {
      if (typeof config[name] !== "string" || config[name] === "") continue;
      error("A tcp monitor makes no HTTP request", `Remove ${name}, or set type to "http" or "https".`, name);
    }
  },
});
