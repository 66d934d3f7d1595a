import { expect, test } from "vitest";
import { inProcess, UNKNOWN } from "../../support/in-process";
import { denying, throwawayCertificate } from "./set-up";

const certificate = throwawayCertificate();
const inPolicy = { gateway_id: "g", policy_id: "p", rule_key: "k" };
const VALID = {
  application_gateway: { name: "a", flavor_id: "f", vpc_id: "v", subnet_id: "s" },
  appgw_listener: { gateway_id: "g", name: "a", protocol: "http", port: 80 },
  appgw_route: { gateway_id: "g", listener_id: "l", backend_pool_id: "p", name: "a" },
  appgw_backend_pool: { gateway_id: "g", name: "a" },
  appgw_backend: { gateway_id: "g", pool_id: "p", address: "10.0.0.5", port: 80 },
  appgw_health_check: { gateway_id: "g", pool_id: "p" },
  appgw_certificate: { gateway_id: "g", name: "a", ...certificate },
  appgw_config_apply: { gateway_id: "g", triggers: { a: "1" } },
  appgw_waf_policy: { gateway_id: "g", name: "a" },
  appgw_waf_rule: { ...inPolicy, kind: "builder", builder_json: denying("/") },
  appgw_waf_exclusion: { ...inPolicy, variable: "ARGS", target_tag: "t" },
  appgw_waf_policy_attachment: { gateway_id: "g", policy_id: "p" },
};
const tcp = { protocol: "tcp", backend_pool_id: "p" };

test.each([
  ["application_gateway", { public_ip_mode: "selected" }, "public_ip_id is missing"],
  ["application_gateway", { public_ip_id: "pip" }, "would not be used"],
  ["appgw_listener", { port: 9000 }, "the gateway's own"],
  ["appgw_listener", { ...tcp, port: 8990, port_range_end: 9010 }, "the gateway's own"],
  ["appgw_listener", { ...tcp, port: 1000, port_range_end: 1512 }, "from 1001 to 1511"],
  ["appgw_listener", { protocol: "tcp" }, "needs backend_pool_id"],
  ["appgw_listener", { ...tcp, redirect_to_https: true }, "does not go with tcp"],
  ["appgw_listener", { default_certificate_id: "c" }, "does not go with http"],
  ["appgw_listener", { geo_block_mode: "deny" }, "geo_countries is missing"],
  ["appgw_listener", { allowed_cidrs: [] }, "must not be empty"],
  ["appgw_route", { host: "https://example.com" }, "no scheme"],
  ["appgw_route", { path_match_type: "regex", path: "/(?!x)" }, "no lookahead"],
  ["appgw_route", { request_headers_set: { "X#": "hush", Later: UNKNOWN } }, "is not a header name"],
  ["appgw_route", { response_headers_set: { Token: "hush\n" } }, "Token has a control character"],
  ["appgw_backend_pool", { session_affinity: "cookie" }, "session_cookie_name is missing"],
  ["appgw_backend", { address: "127.0.0.1" }, "cannot reach"],
  ["appgw_backend", { address: undefined }, "address is missing"],
  ["appgw_backend", { source_id: "i" }, "does not take it"],
  ["appgw_health_check", { protocol: "tcp", path: "/" }, "does not go with tcp"],
  ["appgw_health_check", { timeout_seconds: 5, interval_seconds: 5 }, "must be below"],
  ["appgw_certificate", { chain_pem: "site.pem" }, "no PEM certificate"],
  ["appgw_certificate", { chain_pem: throwawayCertificate().chain_pem }, "not the key of the first certificate"],
  ["appgw_certificate", { private_key_pem: "hush" }, "no PEM private key"],
  ["appgw_certificate", { private_key_pem: undefined }, "key is missing"],
  ["appgw_config_apply", { triggers: {} }, "at least one entry"],
  ["appgw_waf_policy", { mode: "inherit" }, "Only an overlay"],
  ["appgw_waf_policy", { scope: "overlay", paranoia_level: 2 }, "takes no paranoia_level"],
  ["appgw_waf_policy", { allowed_methods: ["TRACE"] }, "never allows TRACE"],
  ["appgw_waf_policy", { allowed_methods: ["GET", "GET"] }, "twice"],
  ["appgw_waf_rule", { builder_json: "{" }, "not JSON"],
  [
    "appgw_waf_rule",
    { builder_json: denying("/").replace('"value"', '"negate":true,"value"') },
    "negate is not a field",
  ],
  ["appgw_waf_rule", { builder_json: denying("/").replace("deny", "allow") }, "phase 2"],
  ["appgw_waf_rule", { kind: "managedOverride" }, "managed_secrule_id is missing"],
  ["appgw_waf_exclusion", { target_secrule_id: 1 }, "exactly one"],
  ["appgw_waf_policy_attachment", { route_id: "r" }, "listener_id is missing"],
])("%s is refused before any request (%#)", async (type, change, message) => {
  const { tf, mock } = await inProcess();
  await tf.configure({ [`frostmoln_${type}.it`]: VALID[type] }).validate();
  const text = await tf.configure({ [`frostmoln_${type}.it`]: { ...VALID[type], ...change } }).fails("plan");
  expect(text).toContain(message);
  expect(text).not.toContain("hush");
  expect(await mock.writes()).toEqual([]);
});
