import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { optionalText, requiredText, wholeNumber } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import { omitEmpty } from "../../platform/wire";
import { checkLimit } from "./catalog";
import * as common from "./common";
import { badRequest, headerName, refuseIf } from "./common";
import { listenersOf, requirePool } from "./pools";
import { listeners, policies, pools, type Route, routes } from "./records";
import { settings } from "./settings";

const HOST = /^(\*\.)?[a-z\d]([a-z\d-]{0,61}[a-z\d])?(\.[a-z\d]([a-z\d-]{0,61}[a-z\d])?)*$/i;

const headerValue = v.pipe(
  v.string(),
  v.check((text) => /^[ -~\u0080-\uffff]+$/.test(text), "must not be empty or hold a control character"),
  v.maxBytes(1024, "is over 1024 bytes"),
);
const headers = v.nullish(v.record(headerName, headerValue), {});
const plainFields = {
  host: v.nullish(v.pipe(v.string(), v.maxLength(253), v.regex(HOST, "is not a host name"))),
  pathMatchType: v.nullish(v.picklist(["prefix", "exact", "regex"]), "prefix"),
  path: optionalText,
  action: v.nullish(v.literal("forward"), "forward"),
  rewritePathPrefix: optionalText,
  requestHeadersRemove: v.nullish(v.array(headerName)),
};

const routeWire: Wire<Route> = (route, spell, tenant) => {
  const { requestHeadersSet, responseHeadersSet } = route;
  const names = {
    requestHeadersSetNames: Object.keys(requestHeadersSet).sort(),
    responseHeadersSetNames: Object.keys(responseHeadersSet).sort(),
  };
  return {
    ...omitEmpty({
      id: routes.spell(spell, route),
      listenerId: listeners.spell(spell, route.parent),
      name: route.name,
      backendPoolId: pools.spell(spell, route.pool),
      priority: route.priority,
      wafPolicyId: policies.spell(spell, route.policy),
      enabled: true,
      ...route.fields,
      ...(settings.of(tenant).appgwHeaderValues ? { requestHeadersSet, responseHeadersSet } : names),
    }),
    ...common.childWire(route),
  };
};

function checkPattern(path: string | undefined): void {
  if (!path) throw badRequest("a regex match needs a path");
  refuseIf(!common.isRe2(path), "path does not compile as RE2");
}

common.raiseOnRemove(routes, (route) => route.parent.parent);

export const routeKind = kind(routes, {
  ...common.tagged,
  name: "appgwRoutes",
  path: `${common.GATEWAY}/listeners/:listener/routes`,
  wire: routeWire,
  create: {
    status: 202,
    body: v.object({
      name: requiredText,
      backendPoolId: requiredText,
      priority: v.nullish(wholeNumber(0, 2 ** 31 - 1)),
      requestHeadersSet: headers,
      responseHeadersSet: headers,
      ...plainFields,
      tags: optionalTags,
    }),
    make({ name, backendPoolId, priority, requestHeadersSet, responseHeadersSet, tags: _, ...rest }, context) {
      const { tenant, parent, tags } = context;
      const gateway = parent.parent;
      refuseIf(parent.protocol === "tcp", "a tcp listener takes no routes");
      if (rest.pathMatchType === "regex") checkPattern(rest.path);
      refuseIf(rest.rewritePathPrefix && rest.pathMatchType !== "prefix", "rewritePathPrefix needs a prefix match");
      const pool = requirePool(tenant, gateway, backendPoolId);
      refuseIf(listenersOf(tenant, pool).length > 0, "a pool that serves a tcp listener cannot serve a route");
      const existing = listeners.all(tenant, gateway).flatMap((listener) => routes.all(tenant, listener));
      checkLimit(tenant, gateway, "maxRoutes", existing.length + 1);
      const highest = Math.max(0, ...routes.all(tenant, parent).map((route) => route.priority));
      return {
        ...common.newChild(tenant, gateway, { name, tags }),
        ...{ parent, pool, requestHeadersSet, responseHeadersSet },
        priority: priority ?? highest + 10,
        fields: { ...rest, path: rest.path ?? "/" },
      };
    },
  },
  list: common.inferredList("routes"),
  update: common.tagsOnlyUpdate,
  delete: {},
  control: {
    parentField: "listenerId",
    hidden: ({ requestHeadersSet, responseHeadersSet }) => omitEmpty({ requestHeadersSet, responseHeadersSet }),
    seedDefaults: { name: "seeded" },
    patch: {
      body: v.object({
        ...common.fieldPatch(Object.keys(plainFields)).body.entries,
        requestHeadersSet: v.optional(v.record(headerName, headerValue)),
        responseHeadersSet: v.optional(v.record(headerName, headerValue)),
      }),
      apply(route, { requestHeadersSet, responseHeadersSet, ...fields }) {
        route.requestHeadersSet = requestHeadersSet ?? route.requestHeadersSet;
        route.responseHeadersSet = responseHeadersSet ?? route.responseHeadersSet;
        Object.assign(route.fields, fields);
      },
    },
  },
});
