import { denying, seedGateway, seedNetwork, throwawayCertificate } from "./set-up";

const gatewayOf = (mock, { gateway_id }) => mock.object("applicationGateways", gateway_id).catch(() => undefined);
const tenantPath = (mock) => `/api/v1/tenants/${mock.tenantId}/application-gateways`;
const inDraft = (state) => `${state.policy_id}/${state.rule_key}`;

export default {
  application_gateway: {
    kind: "applicationGateways",
    idAtOnce: true,
    setUp: async (mock) => ({
      values: { name: "it", flavor_id: "agw.co1.small", ...(await seedNetwork(mock)) },
      updates: { name: "renamed" },
      replacements: { flavor_id: "agw.co1.medium" },
    }),
  },
  appgw_listener: {
    kind: "appgwListeners",
    async setUp(mock) {
      const { gateway_id, part } = await seedGateway(mock);
      const tls = { default_certificate_id: await part("appgwCertificates"), tls_min_version: "1.3" };
      const limits = { allowed_cidrs: ["192.0.2.0/24"], rate_limit_rps: 10, max_connections: 100 };
      return {
        values: { gateway_id, name: "it", protocol: "https", port: 443, ...tls, ...limits },
        replacements: { port: 8443 },
      };
    },
  },
  appgw_route: {
    kind: "appgwRoutes",
    async setUp(mock) {
      const { gateway_id, listener_id, pool_id } = await seedGateway(mock);
      const match = { host: "*.example.com", path: "/api", priority: 0 };
      const headers = { request_headers_set: { "X-Token": "hush" }, request_headers_remove: ["Cookie"] };
      return {
        values: { gateway_id, listener_id, backend_pool_id: pool_id, name: "it", ...match, ...headers },
        replacements: { request_headers_set: { "X-Token": "new" } },
      };
    },
  },
  appgw_backend_pool: {
    kind: "appgwBackendPools",
    setUp: async (mock) => ({
      values: { gateway_id: (await seedGateway(mock)).gateway_id, name: "it", session_cookie_name: "first" },
      updates: {
        protocol: "https",
        algorithm: "least_connections",
        session_cookie_name: "sticky",
        session_affinity: "cookie",
        tls_verify_backend: false,
        tls_ca_certificate: throwawayCertificate().chain_pem,
        tls_server_name: "app.internal",
        timeout_connect_ms: 1234,
        timeout_response_ms: 4321,
        proxy_protocol: true,
      },
      replacements: { name: "other" },
    }),
  },
  appgw_backend: {
    kind: "appgwBackends",
    async setUp(mock) {
      const { gateway_id, pool_id } = await seedGateway(mock);
      return { values: { gateway_id, pool_id, address: "10.0.1.20", port: 8080 }, replacements: { weight: 7 } };
    },
  },
  appgw_backend_authorization: {
    kind: "appgwAuthorizations",
    leftOut: {
      "someone else makes a look-alike while ours is lost":
        "Only the port can differ, which is not in the body. authorization.test.ts does that.",
    },
    async setUp(mock) {
      const { gateway_id, pool_id } = await seedGateway(mock);
      const backend_id = (await mock.seed("appgwBackends", { poolId: pool_id })).id;
      const group = async (name) => (await mock.seed("securityGroups", { name })).id;
      return {
        values: { gateway_id, pool_id, backend_id, security_group_id: await group("backends") },
        local: { adopt_existing: true },
        replacements: { security_group_id: await group("other-backends") },
      };
    },
  },
  appgw_health_check: {
    kind: "appgwHealthChecks",
    key: (state) => state.pool_id,
    async setUp(mock) {
      const { gateway_id, pool_id, part } = await seedGateway(mock);
      await mock.patch("appgwBackendPools", pool_id, { proxyProtocol: true });
      return {
        values: { gateway_id, pool_id, path: "/up", interval_seconds: 25 },
        updates: {
          protocol: "https",
          path: "/ready",
          expected_status: "204",
          port: 9090,
          proxy_protocol: true,
          interval_seconds: 30,
          timeout_seconds: 20,
          healthy_threshold: 7,
          unhealthy_threshold: 8,
        },
        replacements: { pool_id: await part("appgwBackendPools", { name: "other", proxyProtocol: true }) },
        drift: { path: "/drifted" },
      };
    },
  },
  appgw_certificate: {
    kind: "appgwCertificates",
    setUp: async (mock) => ({
      values: { gateway_id: (await seedGateway(mock)).gateway_id, name: "it", ...throwawayCertificate() },
      replacements: { name: "other" },
    }),
  },
  appgw_config_apply: {
    runsAgain: true,
    onlyOne: true,
    outlivesDestroy: true,
    importId: false,
    erase: (mock, state) => mock.remove("applicationGateways", state.gateway_id),
    find: async (mock, state) => (await gatewayOf(mock, state))?.serving,
    async setUp(mock) {
      const { gateway_id, part } = await seedGateway(mock);
      await part("appgwListeners", { name: "waiting", port: 81 });
      return {
        values: { gateway_id, triggers: { a: "1" } },
        async drift(state) {
          const { configGeneration } = await gatewayOf(mock, state);
          await mock.patch("applicationGateways", gateway_id, { configGeneration: configGeneration + 1 });
        },
      };
    },
    leftOut: {
      "an operation never ends": "It waits on the gateway, not the operation. config-apply.test.ts times it out.",
    },
    untested: { triggers: "It is never sent. config-apply.test.ts changes it." },
  },
  appgw_waf_policy: {
    kind: "appgwWafPolicies",
    untested: { managed_ruleset_version: "Only the current version can be set. waf.test.ts moves it." },
    setUp: async (mock) => ({
      values: { gateway_id: (await seedGateway(mock)).gateway_id, name: "it" },
      updates: {
        mode: "block",
        paranoia_level: 2,
        anomaly_score_threshold: 9,
        fail_mode: "closed",
        request_body_limit_bytes: 8192,
        allowed_methods: ["GET", "PROPFIND"],
        allowed_request_content_types: ["application/json"],
      },
      replacements: { name: "other" },
    }),
  },
  appgw_waf_rule: {
    kind: "appgwWafRules",
    key: inDraft,
    // It comes in the platform's own key order.
    notImported: ["builder_json"],
    seen: { builder_json: (rule) => denying(rule.builder.conditions[0].value) },
    untested: Object.fromEntries(
      ["kind", "raw", "managed_secrule_id", "managed_action", "managed_target"].map((name) => [
        name,
        "It changes only with the kind, as in waf.test.ts.",
      ]),
    ),
    async setUp(mock) {
      const { gateway_id, policy_id } = await seedGateway(mock);
      return {
        values: { gateway_id, policy_id, rule_key: "it", kind: "builder", builder_json: denying("/admin") },
        updates: { builder_json: denying("/private"), description: "words", ordinal: 77, enabled: false },
        replacements: { rule_key: "other" },
        drift: { enabled: false },
      };
    },
  },
  appgw_waf_exclusion: {
    kind: "appgwWafExclusions",
    key: inDraft,
    untested: { target_tag: "It excludes target_secrule_id. waf.test.ts changes one for the other." },
    async setUp(mock) {
      const { gateway_id, policy_id } = await seedGateway(mock);
      return {
        values: { gateway_id, policy_id, rule_key: "it", variable: "ARGS", target_secrule_id: 942_100 },
        updates: {
          variable: "REQUEST_COOKIES",
          selector: "session",
          path_pattern: "/search",
          target_secrule_id: 941_100,
          description: "words",
          ordinal: 77,
        },
        replacements: { rule_key: "other" },
        drift: { selector: "drifted" },
      };
    },
  },
  appgw_waf_policy_attachment: {
    async find(mock, state) {
      const listener = await mock.object("appgwListeners", state.listener_id).catch(() => undefined);
      return listener?.wafPolicyId && { policyId: listener.wafPolicyId };
    },
    erase: (mock, { gateway_id, listener_id }) =>
      mock.call("DELETE", `${tenantPath(mock)}/${gateway_id}/listeners/${listener_id}/waf-policy`),
    async setUp(mock) {
      const { gateway_id, listener_id, part } = await seedGateway(mock);
      const overlay = (name) => part("appgwWafPolicies", { name, scope: "overlay" });
      const [policy_id, other] = [await overlay("first"), await overlay("second")];
      const path = `${tenantPath(mock)}/${gateway_id}/listeners/${listener_id}/waf-policy`;
      return {
        values: { gateway_id, listener_id, policy_id },
        updates: { policy_id: other },
        replacements: { listener_id: await part("appgwListeners", { name: "other", port: 81 }) },
        drift: () => mock.call("PUT", path, { policyId: other }),
      };
    },
  },
  appgw_waf_policy_publication: {
    runsAgain: true,
    onlyOne: true,
    outlivesDestroy: true,
    importId: false,
    erase: (mock, state) => mock.remove("appgwWafPolicies", state.policy_id),
    find: async (mock, state) =>
      (await mock.object("appgwWafPolicies", state.policy_id).catch(() => undefined))?.active,
    untested: {
      rule_revisions: "It is never sent. publication.test.ts changes it.",
      max_newly_blocked: "It is never sent. publication.test.ts changes it.",
    },
    async setUp(mock) {
      const { gateway_id, policy_id } = await seedGateway(mock);
      return {
        values: { gateway_id, policy_id, rule_revisions: {} },
        drift: () => mock.patch("appgwWafPolicies", policy_id, { mode: "block" }),
      };
    },
  },
};
