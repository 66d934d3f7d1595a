import { bool, catalog, catalogLookup, computed, number, offeredIn, string } from "../../engine";

const tiers = catalog(
  { path: "/v1/volume-tiers", key: "data" },
  {
    key: computed(string, "What a volume gives as its `volume_type`."),
    name: computed(string, "Name of the tier."),
    description: computed(string, "Description of the tier."),
    status: computed(string, "`offered`, `unavailable` or `coming_soon`."),
    is_default: computed(bool, "Whether a volume with no `volume_type` gets it."),
    pricing_tier_key: computed(string, "Its key in the price list."),
    sort_order: computed(number, "Its place in the platform's order."),
  },
);

export const volumeTiersLookup = catalogLookup(tiers, {
  name: "volume_tiers",
  noun: "volume tiers",
  doc: "The tiers of block storage.",
});

export const offeredTiers = offeredIn("tier", tiers, ({ status, key }) => (status === "offered" ? key : []));
