import * as v from "valibot";
import type { Call, Routes } from "../../http/call";
import { target } from "../../kind/locate";
import { conflict, Refusal, requiredText } from "../../platform/refusal";
import { json, noContent } from "../../platform/reply";
import { shownStatus } from "../../platform/wire";
import { GATEWAY, raiseGeneration, readBody, refuseIf } from "./common";
import { gateways, listeners, type PolicyHolder, policies, routes } from "./records";
import { policyWire } from "./waf-policies";

function attachmentPoint(path: string, scope: string, find: (call: Call) => PolicyHolder): Routes {
  function locate(call: Call) {
    const gateway = gateways.require(call.tenant, call.params[0] ?? "");
    return { gateway, holder: find(call) };
  }
  return {
    [`PUT ${path}/waf-policy`]: (call) => {
      const { gateway, holder } = locate(call);
      const { policyId } = readBody(v.strictObject({ policyId: requiredText }), call.body);
      const policy = policies.require(call.tenant, policyId, { parent: gateway });
      refuseIf("protocol" in holder && holder.protocol === "tcp", "a tcp listener takes no WAF policy");
      refuseIf(policy.scope !== scope, `only a policy of scope ${scope} can be attached here`);
      holder.policy = policy;
      raiseGeneration(gateway);
      return json(policyWire(policy, call.spell, call.tenant), 202);
    },
    [`DELETE ${path}/waf-policy`]: (call) => {
      const { gateway, holder } = locate(call);
      const { policyId } = call.query;
      refuseIf(policyId === "", "policyId must not be empty");
      if (shownStatus(gateway) === "deleting" || gateway.configStatus === "applying")
        throw conflict("nothing can be detached while the gateway is deleting or applying");
      if (policyId && !(holder.policy && holder.policy === policies.find(call.tenant, policyId))) {
        const details = { attachedPolicyId: policies.spell(call.spell, holder.policy) ?? null };
        throw new Refusal(409, "WAF_POLICY_NOT_ATTACHED", "that policy is not attached here", {
          siblings: { details },
        });
      }
      if (holder.policy) raiseGeneration(gateway);
      holder.policy = undefined;
      return noContent();
    },
  };
}

export const attachmentRoutes: Routes = {
  ...attachmentPoint(GATEWAY, "gateway", (call) => target(gateways, call)),
  ...attachmentPoint(`${GATEWAY}/listeners/:listener`, "overlay", (call) => target(listeners, call)),
  ...attachmentPoint(`${GATEWAY}/listeners/:listener/routes/:route`, "overlay", (call) => target(routes, call)),
};
