import { sameId } from "../../api/ids";
import { exportRules, type Stored, type Tenant, type TenantObject, textIn } from "../../engine";
import { authorization } from "./authorization";
import { backend } from "./backend";
import { backendPool } from "./backend-pool";
import { certificate } from "./certificate";
import { applicationGateway } from "./gateway";
import { healthCheck } from "./health-check";
import { listener } from "./listener";
import { route } from "./route";
import { wafAttachment } from "./waf-attachment";
import { wafPolicy } from "./waf-policy";
import { wafRule } from "./waf-rule";

const ID_IN_NAME = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|agw_\w{22}/i;

/** No field names a gateway's own security group. One that has the gateway's ID in its name is taken for it. */
async function groupsNamedAfter(id: string | null, tenant: Tenant) {
  const groups = await tenant.all("frostmoln_security_group");
  return groups.filter(({ name }) => sameId(ID_IN_NAME.exec(name ?? "")?.[0], id));
}

/** The rule that lets the gateway in. */
async function ruleOf({ state }: TenantObject<Stored<typeof authorization.declared>>, tenant: Tenant) {
  const inGroup = await tenant.where("frostmoln_security_group_rule", "security_group_id", state.security_group_id);
  const forPort = inGroup.filter(
    ({ state: rule }) =>
      rule.direction === "ingress" &&
      rule.protocol === state.protocol &&
      rule.port_range_min === state.port_min &&
      rule.port_range_max === state.port_max &&
      rule.remote_group_id,
  );
  if (forPort.length < 2) return forPort;
  const own = await groupsNamedAfter(state.gateway_id, tenant);
  return forPort.filter((rule) => own.some((group) => sameId(group.importId, textIn(rule.state, "remote_group_id"))));
}

export const rules = [
  exportRules(applicationGateway, {
    addresses: ["private_ip", "public_ip"],
    owns: {
      frostmoln_public_ip: ({ state }, tenant) =>
        tenant.where("frostmoln_public_ip", "address", state.public_ip_mode === "allocated" && state.public_ip),
      frostmoln_security_group: ({ importId }, tenant) => groupsNamedAfter(importId, tenant),
    },
    after: ({ state }, tenant) => tenant.where("frostmoln_gateway", "vpc_id", state.vpc_id),
    notShown: "its config applies. Set apply_gateway_changes on the provider, or add a frostmoln_appgw_config_apply",
  }),

  exportRules(listener, {
    defaults: { tls_min_version: "1.2", tls_cipher_profile: "intermediate", geo_block_mode: "off" },
    // A range of ports is refused until the pool's health check has a port of its own.
    after: ({ state }, tenant) => tenant.where(healthCheck, "pool_id", state.port_range_end && state.backend_pool_id),
  }),
  exportRules(route, { defaults: { path_match_type: "prefix", action: "forward" } }),
  exportRules(backendPool, { defaults: { protocol: "http", algorithm: "round_robin", session_affinity: "none" } }),
  exportRules(backend, {
    label: ["address", "port"],
    defaults: { source_kind: "address" },
    holds: { address: "address" },
  }),
  exportRules(healthCheck, { defaults: { path: "/", expected_status: "200-299" } }),

  exportRules(certificate, {
    leftOut: ({ state }) => state.source === "acmeDns01" && "the platform issues and renews it",
    variables: ({ state }) => ({
      chain_pem: !state.chain_pem && "its chain in PEM",
      private_key_pem: "its key in PEM",
    }),
  }),

  exportRules(authorization, {
    // The platform does not say which backend it was asked for. Any with the port gives the same authorization.
    async identify(tenant) {
      const ofGateways = (await tenant.all(applicationGateway)).map(async (parent) => {
        const gateway_id = parent.importId;
        const backends = (await tenant.where(backend, "gateway_id", gateway_id)).toSorted((a, b) =>
          `${a.parent?.name} ${a.name}` < `${b.parent?.name} ${b.name}` ? -1 : 1,
        );
        return (await authorization.findAll(tenant.api, { gateway_id })).map(({ id, shown }) => {
          const served = backends.find(({ state }) => state.port === shown.port_min)?.state;
          return { parent, known: { gateway_id, id, pool_id: served?.pool_id, backend_id: served?.id } };
        });
      });
      return (await Promise.all(ofGateways)).flat();
    },
    leftOut: ({ state }) => !state.backend_id && `no backend has its port ${state.port_min} any more`,
    label: ["security_group_id", "port_min"],
    owns: { frostmoln_security_group_rule: ruleOf },
  }),

  exportRules(wafPolicy, {
    defaults: { scope: "gateway", request_body_limit_bytes: 40_960 },
    // Only the current version can be set, and that moves on.
    arguments: () => ({ managed_ruleset_version: null }),
    notShown: "its publications. Add a frostmoln_appgw_waf_policy_publication for later changes, or for a copy",
  }),
  exportRules(wafRule, { holds: { builder_json: "json" } }),
  exportRules(wafAttachment, {
    async identify(tenant) {
      const holders = [
        ...(await tenant.all(applicationGateway)).map((parent) => ({ parent, known: { gateway_id: parent.state.id } })),
        ...(await tenant.all(listener)).map((parent) => ({
          parent,
          known: { gateway_id: parent.state.gateway_id, listener_id: parent.state.id },
        })),
        ...(await tenant.all(route)).map((parent) => {
          const { gateway_id, listener_id, id } = parent.state;
          return { parent, known: { gateway_id, listener_id, route_id: id } };
        }),
      ];
      return holders.filter(({ parent }) => parent.state.waf_policy_id);
    },
  }),
];
