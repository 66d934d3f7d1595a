import { bool, catalog, catalogLookup, computed, number, offeredIn, string } from "../../engine";

const tiers = catalog(
  { path: "/v1/volume-tiers", key: "data" },
  {
    key: computed(string, "Value to use as a volume's `volume_type`."),
    name: computed(string, "Name of the tier."),
    description: computed(string, "Description of the tier."),
    status: computed(string, "`offered`, `unavailable` or `coming_soon`."),
    is_default: computed(bool, "Whether this tier is used when a volume sets no `volume_type`."),
    pricing_tier_key: computed(string, "Key of the tier in the price list."),
    sort_order: computed(number, "Position of the tier in the platform's list."),
  },
);

export const volumeTiersLookup = catalogLookup(tiers, {
  name: "volume_tiers",
  noun: "volume tiers",
  doc: "The tiers of block storage.",
});

export const offeredTiers = offeredIn("tier", tiers, ({ status, key }) => (status === "offered" ? key : []));
