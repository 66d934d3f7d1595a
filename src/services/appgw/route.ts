import {
  bool,
  checkWith,
  computed,
  entity,
  HOLDS_SECRET,
  hostNameType,
  identifier,
  matching,
  notEmpty,
  number,
  oneOf,
  optional,
  optionalComputed,
  parentId,
  required,
  strictTags,
  string,
  unorderedListOf,
  wholeNumber,
} from "../../engine";
import {
  attachedPolicyId,
  GATEWAY,
  gatewayId,
  LIMIT_ADVICE,
  NEEDS_APPLY,
  partRoute,
  someElements,
  timestamps,
} from "./common";
import { whyNotRe2 } from "./re2";
import {
  checkHeaderName,
  checkHeaders,
  couldBe,
  HEADER_MAPS,
  headerMap,
  requireValues,
  shownHeaders,
  withStoredValues,
} from "./route-headers";

const replace = "the platform cannot edit a route";

const LABEL = "[a-z\\d]([a-z\\d-]{0,61}[a-z\\d])?";
const checkHost = matching(
  new RegExp(`^(\\*\\.)?${LABEL}(\\.${LABEL})*\\.?$`, "i"),
  'Write a host name such as "www.example.com" or "*.example.com", with no scheme, port or path.',
);

export const route = entity({
  noun: "route",
  doc: "Sends the requests of a listener that match a host and a path to a backend pool.",
  notes: `Of the routes that match a request, the one with the lowest \`priority\` wins, even if another has a longer path. Terraform creates routes in no fixed order, so set \`priority\` wherever two can match one request.

${NEEDS_APPLY}

The platform might not return the values of headers. After an import, if the header names match, the first apply copies the values from your configuration into state, and sends no request. Configuration that Terraform generates has no headers, since they are sensitive, and so would replace a route that sets some. Add them, or use [export](../guides/adopting.md), which does.`,
  ...partRoute(`${GATEWAY}/listeners/{listener_id}/routes`),
  tags: strictTags,
  extra: shownHeaders,
  attributes: {
    id: identifier("ID of the route."),
    gateway_id: gatewayId,
    listener_id: parentId(
      "frostmoln_appgw_listener",
      "The `http` or `https` listener that the route belongs to.",
      replace,
    ),
    name: required(string, "Name of the route.", { replace, check: notEmpty }),
    backend_pool_id: parentId("frostmoln_appgw_backend_pool", "Pool that gets the requests.", replace),
    priority: optionalComputed(
      number,
      "Order in which routes are tried, the lowest first. 0 is a valid priority. If not set, the route goes last.",
      {
        replace,
        check: wholeNumber(0),
        absent: 0,
      },
    ),
    host: optional(hostNameType, "Host name to match, which may start with `*.`. If not set, any host matches.", {
      replace,
      check: checkHost,
    }),
    path_match_type: optionalComputed(
      string,
      "How `path` is matched: `prefix` (the platform's default), `exact` or `regex`.",
      {
        replace,
        check: oneOf(["prefix", "exact", "regex"]),
      },
    ),
    path: optionalComputed(string, "Path to match. A regular expression must be in RE2 syntax.", {
      replace,
      check: notEmpty,
    }),
    action: optionalComputed(string, "What to do with a matching request. Only `forward` is supported.", {
      replace,
      check: oneOf(["forward"]),
    }),
    rewrite_path_prefix: optional(
      string,
      "Text that replaces the matched prefix of the path before the request is forwarded.",
      { replace, check: notEmpty },
    ),
    request_headers_set: headerMap("Headers to set on the request to the backend.", replace),
    response_headers_set: headerMap("Headers to set on the response to the client.", replace),
    request_headers_remove: optional(unorderedListOf(string), "Headers to remove from the request to the backend.", {
      replace,
      check: someElements,
    }),
    waf_policy_id: attachedPolicyId,
    enabled: computed(bool, "Whether the route receives traffic."),
    ...timestamps,
  },
  validate(config, report) {
    for (const name of HEADER_MAPS) checkHeaders(name, config[name], report);
    const { path, path_match_type, request_headers_remove: removed } = config;
    for (const name of typeof removed === "symbol" ? [] : (removed ?? [])) {
      const problem = typeof name === "string" && checkHeaderName(name);
      if (problem) report.error("Invalid request_headers_remove", problem, "request_headers_remove");
    }
    if (path_match_type === "regex" && path === null) {
      report.error("path is missing", 'With path_match_type = "regex", give the expression in path.', "path");
    }
  },
  async plan({ prior, planned, action, takeOnTrust, refuse, error }) {
    takeOnTrust(
      HEADER_MAPS.filter((name) => prior && couldBe(prior[name], planned[name])),
      "The values of the route's headers are taken on trust",
      `The route "${prior?.name}" sets headers of these names, but the platform does not show their values. Nothing is sent. If they may differ, apply with -replace.`,
    );
    if (action() === "update") return;
    for (const name of HEADER_MAPS) requireValues(name, planned[name], { error });
    if (planned.path_match_type !== "regex" || typeof planned.path !== "string") return;
    const detail = await whyNotRe2(planned.path);
    if (detail) refuse({ summary: "Invalid path", detail, at: "path" });
  },
  matches: ({ extra }, wanted) =>
    Object.fromEntries(HEADER_MAPS.map((name) => [name, couldBe(extra[name], wanted[name])])),
  observe: ({ extra }, prior) =>
    Object.fromEntries(HEADER_MAPS.map((name) => [name, withStoredValues(extra[name], prior[name])])),
  advice: () => LIMIT_ADVICE,
});

// Older servers show the values of its headers.
checkWith(route, { skip: HOLDS_SECRET });
