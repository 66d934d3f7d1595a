import { listOnce } from "../../api/paging";
import { bool, catalog, computed, listOf, lookup, number, object, optional, string } from "../../engine";

export const flavors = catalog(
  { path: "/application-gateways/catalog/flavors", key: "flavors" },
  {
    id: computed(string, "The value for `flavor_id`."),
    name: computed(string, "Name for people."),
    description: computed(string, "What it is meant for."),
    active: computed(bool, "Whether it is on offer."),
    pricing_tier: computed(string, "Its price class."),
    max_listeners: computed(number, "Most listeners on a gateway."),
    max_routes: computed(number, "Most routes on a gateway."),
    max_backends: computed(number, "Most backends on a gateway."),
    max_waf_rules: computed(number, "Most WAF rules in all of a gateway's policies."),
    max_waf_exclusions: computed(number, "Most WAF exclusions in all of a gateway's policies."),
    max_concurrent_connections: computed(number, "The ceiling for a listener's `max_connections`."),
    max_requests_per_second: computed(number, "The load that it is sized for."),
  },
);

export const flavorsLookup = lookup({
  noun: "application gateway flavors",
  doc: "The sizes of application gateway that are on offer, with their limits.",
  attributes: {
    include_inactive: optional(bool, "It has no effect: the platform lists active flavors only.", { deprecated: true }),
    flavors: computed(listOf(object(flavors.attributes)), "The flavors, in the platform's order."),
  },
  read: async (_, api) => ({ flavors: await listOnce(api, flavors) }),
});
