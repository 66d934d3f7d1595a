import { listOnce } from "../../api/paging";
import { bool, catalog, computed, listOf, lookup, number, object, optional, string } from "../../engine";

export const flavors = catalog(
  { path: "/application-gateways/catalog/flavors", key: "flavors" },
  {
    id: computed(string, "Value to use as a gateway's `flavor_id`."),
    name: computed(string, "Display name."),
    description: computed(string, "What the flavor is meant for."),
    active: computed(bool, "Whether the flavor is on offer."),
    pricing_tier: computed(string, "Price class of the flavor."),
    max_listeners: computed(number, "Maximum number of listeners on a gateway."),
    max_routes: computed(number, "Maximum number of routes on a gateway."),
    max_backends: computed(number, "Maximum number of backends on a gateway."),
    max_waf_rules: computed(number, "Maximum number of WAF rules, over all of a gateway's policies."),
    max_waf_exclusions: computed(number, "Maximum number of WAF exclusions, over all of a gateway's policies."),
    max_concurrent_connections: computed(number, "Upper limit for a listener's `max_connections`."),
    max_requests_per_second: computed(number, "Requests per second that the flavor is sized for."),
  },
);

export const flavorsLookup = lookup({
  noun: "application gateway flavors",
  doc: "The sizes of application gateway that are on offer, with their limits.",
  attributes: {
    include_inactive: optional(bool, "Has no effect: the platform lists only active flavors.", { deprecated: true }),
    flavors: computed(listOf(object(flavors.attributes)), "The flavors, in the platform's order."),
  },
  read: async (_, api) => ({ flavors: await listOnce(api, flavors) }),
});
