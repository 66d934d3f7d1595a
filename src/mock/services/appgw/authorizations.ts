import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { initialTags } from "../../platform/record";
import { raise, requiredText } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { optionalTags, strictTags, type Tags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { addRule, rules, securityGroups } from "../network/shared";
import * as common from "./common";
import { badRequest, refuseIf } from "./common";
import { type Authorization, authorizations, backends, type Gateway, gateways } from "./records";

const request = v.object({ securityGroupId: requiredText, tags: optionalTags });

const authorizationWire: Wire<Authorization> = (authorization, spell, tenant) => ({
  id: authorizations.spell(spell, authorization),
  gatewayId: gateways.spell(spell, authorization.parent),
  targetSecurityGroupId: securityGroups.spell(spell, authorization.rule.parent),
  protocol: "tcp",
  portMin: authorization.port,
  portMax: authorization.port,
  authorizedBy: tenant.userId,
  ...common.childWire(authorization),
});

function findShared(tenant: Tenant, gateway: Gateway, groupId: string, port: number): Authorization | undefined {
  const group = securityGroups.find(tenant, groupId);
  return authorizations.all(tenant, gateway).find((each) => each.rule.parent === group && each.port === port);
}

function authorize(tenant: Tenant, parent: Gateway, groupId: string, port: number, tags: Tags): Authorization {
  const group = securityGroups.find(tenant, groupId) ?? raise(badRequest(`there is no security group ${groupId}`));
  refuseIf(group.managedBy, "the security group belongs to a managed service");
  const rule = addRule(tenant, {
    ...{ parent: group, direction: "ingress", protocol: "tcp", portRangeMin: port, portRangeMax: port },
    remoteGroup: parent.group,
    platformMade: true,
  });
  return authorizations.add(tenant, { ...common.newChild(tenant, parent, { tags }), parent, port, rule });
}

common.raiseOnRemove(authorizations, (authorization) => authorization.parent);
authorizations.onRemove((tenant, { rule }) => rules.remove(tenant, rule));
securityGroups.onRemove((tenant, group) => {
  for (const each of authorizations.all(tenant)) if (each.rule.parent === group) authorizations.remove(tenant, each);
});

export const authorizationKind = kind(authorizations, {
  ...common.tagged,
  name: "appgwAuthorizations",
  path: `${common.GATEWAY}/authorizations`,
  wire: authorizationWire,
  create: {
    seedOnly: true,
    body: v.object({ ...request.entries, port: common.portNumber }),
    existing: ({ securityGroupId, port }, { tenant, parent }) => findShared(tenant, parent, securityGroupId, port),
    make: ({ securityGroupId, port }, { tenant, parent, tags }) =>
      authorize(tenant, parent, securityGroupId, port, tags),
  },
  get: false,
  list: { key: "items", paging: "none", totalKey: null },
  update: common.tagsOnlyUpdate,
  delete: {},
  routes: {
    [`POST ${common.GATEWAY}/backend-pools/:pool/backends/:backend/authorize`]: (call) => {
      const { tenant, spell } = call;
      const { parent: pool, port } = target(backends, call);
      const { securityGroupId, tags } = common.readBody(request, call.body);
      const shared = findShared(tenant, pool.parent, securityGroupId, port);
      if (shared) return json({ ...authorizationWire(shared, spell, tenant), adopted: true }, 201);
      const made = authorize(tenant, pool.parent, securityGroupId, port, initialTags(tenant, strictTags, tags));
      return json(authorizationWire(made, spell, tenant), 201);
    },
  },
  control: { parentField: "gatewayId", seedDefaults: { port: 8080 }, sharedFields: ["createdAt", "tags"] },
});
