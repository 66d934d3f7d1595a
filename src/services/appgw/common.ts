// What the parts of an application gateway share.
import { ANY_UPDATE, computed, createdAt, idType, isKnown, parentId, string, wholeNumber } from "../../engine";

export const GATEWAY = "/application-gateways/{gateway_id}";
export const POOL = `${GATEWAY}/backend-pools/{pool_id}` as const;
export const POLICY = `${GATEWAY}/waf-policies/{policy_id}` as const;

const replace = "the platform cannot move an object to another parent";
export const gatewayId = parentId("frostmoln_application_gateway", "Application gateway that it belongs to.", replace);
export const poolId = parentId("frostmoln_appgw_backend_pool", "Backend pool that it belongs to.", replace);
export const policyId = parentId("frostmoln_appgw_waf_policy", "WAF policy that it belongs to.", replace);

/** Never null, so that it can always stand in `triggers`. */
export const updatedAt = computed(string, "Time when it was last changed.", { changesWith: ANY_UPDATE });
export const timestamps = { created_at: createdAt, updated_at: updatedAt };
export const attachedPolicyId = computed(
  idType,
  'ID of the WAF policy that is attached here, or `""` if there is none.',
);

/** A part's write is done when it answers, even with a 202. Only guesses are known about the lists. */
export const partRoute = <P extends string>(path: P) =>
  ({ path, list: { use: "search" }, updateMethod: "PATCH", operations: "ignored" }) as const;

export const checkPort = wholeNumber(1, 65_535);

/** The platform leaves empty collections out of its replies, so one would never read back. */
export const someElements = (collection: readonly unknown[] | ReadonlyMap<string, unknown>): string | undefined =>
  [...collection].length === 0 ? "It must not be empty. Leave it out instead." : undefined;

export const eachElement =
  (check: (element: string) => string | undefined) =>
  (elements: readonly string[]): string | undefined =>
    someElements(elements) ?? elements.map(check).find(Boolean);

export const atMostBytes =
  (most: number) =>
  (text: string): string | undefined =>
    Buffer.byteLength(text) > most ? `It has ${Buffer.byteLength(text)} bytes, and may have ${most}.` : undefined;

/** An unknown may still turn out null. It is checked again once it is known. */
export const isSet = (value: unknown): boolean => value !== null && (typeof value === "object" || isKnown(value));

export const TOKEN = /^[\w!$%&*+.^`|~-]+$/;
export const TOKEN_CHARACTERS = "letters, digits and !$%&*+-.^_`|~";

export const NEEDS_APPLY =
  "A change affects traffic only after a config apply, which loads the stored configuration into the gateway. Set `apply_gateway_changes = true` on the provider to have that done for you, or use `frostmoln_appgw_config_apply`.";

export const LIMIT_ADVICE = {
  FLAVOR_LIMIT_EXCEEDED: "The data source frostmoln_appgw_flavors shows what the gateway's flavor allows.",
};
