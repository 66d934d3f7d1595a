import { ApiError } from "../../api/api-error";
import {
  bool,
  defaulted,
  entity,
  hostNameType,
  identifier,
  notEmpty,
  number,
  oneOf,
  optional,
  optionalComputed,
  required,
  strictTags,
  string,
  wholeNumber,
} from "../../engine";
import { authoritiesType, cleanCertificates, whyUnreadable } from "./certificate-text";
import { GATEWAY, gatewayId, isSet, NEEDS_APPLY, partRoute, TOKEN, TOKEN_CHARACTERS, timestamps } from "./common";
import { healthCheck } from "./health-check";

const choice = (values: string[], doc: string) => optionalComputed(string, doc, { check: oneOf(values) });
const milliseconds = (doc: string) => optionalComputed(number, doc, { check: wholeNumber(1) });

const checkCookieName = (name: string) =>
  TOKEN.test(name) && name.length <= 64 ? undefined : `It must have 1 to 64 ${TOKEN_CHARACTERS}.`;

const PROXY_PROTOCOL_ORDER =
  "The pool's health check still has proxy_protocol on, and Terraform changes the pool first. Turn it off on the health check and apply, then turn it off on the pool in a later apply.";

export const backendPool = entity({
  noun: "backend pool",
  doc: "A group of backends of an application gateway, and how traffic is spread over them.",
  notes: `${NEEDS_APPLY}

Removing an argument does not restore the platform's default: the pool keeps its current value. So to turn off cookie affinity, set \`session_affinity = "none"\`.

If the pool and its health check both use \`proxy_protocol\`, turn it off on the check first, and on the pool in a later apply.`,
  ...partRoute(`${GATEWAY}/backend-pools`),
  tags: strictTags,
  attributes: {
    id: identifier("ID of the pool."),
    gateway_id: gatewayId,
    name: required(string, "Name of the pool.", { replace: "the platform cannot rename a pool", check: notEmpty }),
    protocol: choice(
      ["http", "https"],
      "Protocol that the gateway uses to reach the backends: `http` (the platform's default) or `https`.",
    ),
    algorithm: choice(
      ["round_robin", "least_connections", "source_ip"],
      "How requests are spread over the backends: `round_robin` (the platform's default), `least_connections` or `source_ip`.",
    ),
    session_affinity: choice(
      ["none", "cookie", "source_ip"],
      "How a client is kept on one backend: `none` (the platform's default), `cookie` or `source_ip`.",
    ),
    session_cookie_name: optional(string, "Name of the session cookie. Required if `session_affinity` is `cookie`.", {
      check: checkCookieName,
    }),
    tls_verify_backend: optionalComputed(bool, "Whether the gateway verifies the backends' TLS certificates."),
    tls_ca_certificate: optional(
      authoritiesType,
      "CA certificates, as PEM, to verify the backends' certificates against.",
      {
        send: (text) => cleanCertificates(text ?? ""),
        check: notEmpty,
      },
    ),
    tls_server_name: optional(hostNameType, "Host name that the backends' certificates must be valid for.", {
      check: notEmpty,
    }),
    timeout_connect_ms: milliseconds("How long a backend may take to accept a connection, in milliseconds."),
    timeout_response_ms: milliseconds("How long a backend may take to respond, in milliseconds."),
    proxy_protocol: defaulted(bool, false, "Whether each connection to a backend starts with a PROXY protocol header."),
    ...timestamps,
  },
  validate(config, { error, warn }) {
    if (config.session_affinity === "cookie" && config.session_cookie_name === null) {
      error("session_cookie_name is missing", "Cookie affinity needs the cookie's name.", "session_affinity");
    }
    for (const name of ["tls_ca_certificate", "tls_server_name"] as const) {
      if (config.protocol !== "http" || !isSet(config[name])) continue;
      warn(`${name} has no effect`, 'Backends are reached without TLS. Set protocol = "https", or remove it.', name);
    }
  },
  plan({ planned, action, changed, refuse }) {
    const { tls_ca_certificate: authorities } = planned;
    const isSent = action() !== "update" || changed("tls_ca_certificate");
    const problem = isSent && typeof authorities === "string" && whyUnreadable(authorities);
    if (problem) refuse({ summary: "Invalid tls_ca_certificate", detail: problem, at: "tls_ca_certificate" });

    if (planned.session_affinity !== "cookie" || planned.session_cookie_name !== null) return;
    const detail = 'Removing session_affinity keeps its value. Set session_affinity = "none", or put the name back.';
    refuse({ summary: "Cookie affinity would be left without a cookie name", detail, at: "session_cookie_name" });
  },
  loses: "its backends and its health check until they are recreated",
  async update({ api, id, input, changed, sendChanged }) {
    if (changed("proxy_protocol") && !input.proxy_protocol) {
      const check = await healthCheck.find(api, { gateway_id: input.gateway_id, pool_id: id });
      if (check?.shown.proxy_protocol) throw new ApiError(PROXY_PROTOCOL_ORDER, { field: "proxy_protocol" });
    }
    await sendChanged();
  },
  advice: () => ({ BACKEND_POOL_IN_USE: "Remove the routes and tcp listeners that use it first." }),
});
