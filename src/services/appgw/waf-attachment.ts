import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import {
  checkId,
  checkWith,
  computed,
  identifier,
  idType,
  isRefusal,
  KEEP,
  keyed,
  nullableString,
  optional,
  required,
  string,
} from "../../engine";
import { GATEWAY, gatewayId, isSet, NEEDS_APPLY } from "./common";
import { applicationGateway } from "./gateway";
import { listener } from "./listener";
import { route } from "./route";
import { wafPolicy } from "./waf-policy";

/** The gateway, listener or route that a policy is attached to. */
type Point = { readonly [name in "gateway_id" | "listener_id" | "route_id"]?: string | null };

function holderAt({ gateway_id, listener_id, route_id }: Point) {
  const type = route_id ? route : listener_id ? listener : applicationGateway;
  const known = { gateway_id, listener_id, id: route_id ?? listener_id ?? gateway_id };
  return {
    path: `${type.pathOf(known)}/waf-policy`,
    attached: async (api: Api) => (await type.find(api, known))?.shown.waf_policy_id,
  };
}

function pointIn(id: string): Point {
  const [gateway_id, listener_id = null, route_id = null, ...more] = id.split("/");
  if (more.length === 0 && !id.split("/").some(checkId)) return { gateway_id, listener_id, route_id };
  throw new ApiError("Import it by {gateway_id}, {gateway_id}/{listener_id} or {gateway_id}/{listener_id}/{route_id}.");
}

async function wrongScope(api: Api, gateway_id: string, id: string, isOverlay: boolean): Promise<string | undefined> {
  const { name, shown } = await wafPolicy.get(api, { gateway_id, id });
  if (isOverlay === (shown.scope === "overlay")) return undefined;
  return `The policy "${name}" has the scope ${shown.scope}. A gateway takes a policy of the scope gateway, and a listener or route takes an overlay.`;
}

async function attachRequest(api: Api, input: Point & { gateway_id: string; policy_id: string }) {
  const problem = await wrongScope(api, input.gateway_id, input.policy_id, Boolean(input.listener_id));
  if (problem) throw new ApiError(problem, { field: "policy_id" });
  return { method: "PUT", path: holderAt(input).path } as const;
}

const replace = "the policy is detached and attached again";

const attachment = keyed({
  noun: "WAF attachment",
  doc: "Attaches a WAF policy to an application gateway. A policy with the scope `overlay` attaches to one listener or route instead.",
  notes: `A gateway, listener or route has at most one policy. Changing \`policy_id\` swaps the policy, with no unprotected moment in between. ${NEEDS_APPLY}

While the gateway itself has no policy, overlays that inherit their mode only detect, and do not block.

A destroy detaches only the policy that is in state. If someone has attached another policy since the last refresh, that one stays.`,
  key: ["gateway_id", "listener_id", "route_id"],
  path: GATEWAY,
  operations: "ignored",
  attributes: {
    id: identifier("`{gateway_id}`, `{gateway_id}/{listener_id}` or `{gateway_id}/{listener_id}/{route_id}`."),
    gateway_id: gatewayId,
    listener_id: optional(idType, "Listener to attach the policy to. With `route_id`, it is the route's listener.", {
      references: "frostmoln_appgw_listener",
      replace,
      field: false,
      check: checkId,
    }),
    route_id: optional(idType, "Route to attach the policy to.", {
      references: "frostmoln_appgw_route",
      replace,
      field: false,
      check: checkId,
    }),
    policy_id: required(idType, "Policy to attach.", { references: "frostmoln_appgw_waf_policy", check: checkId }),
    scope: computed(string, "The policy's scope.", { absent: KEEP }),
    effective_mode: computed(nullableString, "The policy's `effective_mode`.", {
      changesWith: ["policy_id"],
      read: v.pipe(
        v.object({ effectiveMode: v.nullish(v.string()) }),
        v.transform(({ effectiveMode }) => effectiveMode),
      ),
    }),
  },
  validate({ listener_id, route_id }, { error }) {
    if (listener_id === null && isSet(route_id))
      error("listener_id is missing", "Name the route's listener too.", "route_id");
  },
  verify: async ({ gateway_id, listener_id, policy_id }, api) => ({
    policy_id: gateway_id && policy_id && (await wrongScope(api, gateway_id, policy_id, listener_id !== null)),
  }),
  locate: async (id) => pointIn(id),
  async find({ api, known, parse }) {
    const policyId = await holderAt(known).attached(api);
    if (!policyId) return null;
    // Without the policy, the stored scope and mode stay.
    const policy = await wafPolicy.find(api, { gateway_id: known.gateway_id, id: policyId }).catch(() => null);
    return parse({ policyId, scope: policy?.shown.scope, effectiveMode: policy?.shown.effective_mode });
  },
  create: (input, { api }) => attachRequest(api, input),
  update: async ({ api, input, send }) => send(["policy_id"], await attachRequest(api, input)),
  async delete({ prior, api, remove, warn }) {
    try {
      await remove({ path: holderAt(prior).path, query: { policyId: prior.policy_id ?? "" } });
    } catch (error) {
      if (!isRefusal(error, { code: "WAF_POLICY_NOT_ATTACHED" })) throw error;
      return warn(
        `The WAF policy ${prior.policy_id} was no longer attached`,
        "Nothing was detached, so any policy in its place stays.",
      );
    }
    if (prior.listener_id) return;
    const policies = await wafPolicy.findAll(api, { gateway_id: prior.gateway_id }).catch(() => []);
    const inheriting = policies.filter(({ shown }) => shown.mode === "inherit").map(({ name }) => JSON.stringify(name));
    if (inheriting.length === 0) return;
    warn(
      `Overlays inherited their mode from the detached WAF policy ${prior.policy_id}`,
      `While the gateway runs with no policy, these only detect, and no longer block: ${inheriting.join(", ")}.`,
    );
  },
  advice: (verb) => ({
    "HTTP 409": verb === "delete" && "Nothing can be detached during a config apply. Apply again once it has ended.",
  }),
});

export const wafAttachment: typeof attachment = {
  ...attachment,
  async read(prior, context) {
    const state = await attachment.read(prior, context);
    if (state || context.importing) return state;
    context.warn(
      `No WAF policy is attached at ${String(prior.id)} any more`,
      "It has been detached, or what held it is gone. If it is still in the configuration, the plan attaches it again.",
    );
    return null;
  },
};

checkWith(wafAttachment, {
  reads: ["frostmoln_application_gateway", "frostmoln_appgw_listener", "frostmoln_appgw_waf_policy"],
});
