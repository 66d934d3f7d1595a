import * as v from "valibot";
import { listOnce } from "../../api/paging";
import { flag, numberOrZero, textOrEmpty } from "../../api/shapes";
import { foundTags, lookup, reported, selectOne, selectors, tagsOrNull } from "../../engine/lookup";
import { storageTags } from "../../engine/tag-families";
import { bool, computed, listOf, nullable, number, object, string } from "../../framework";
import { volumeAttributes } from "./volume";
import { volumeFacts, volumes } from "./volumes";

export const volumeLookup = lookup({
  noun: "volume",
  doc: "An existing volume, by its ID or its name.",
  attributes: {
    ...selectors("volume"),
    size_gb: computed(number, "Size in GB."),
    volume_type: computed(nullable(string), "Key of its tier."),
    snapshot_id: computed(nullable(string), "Snapshot that it started from."),
    ...reported(volumeAttributes, [
      "description",
      "zone",
      "encrypted",
      "iops",
      "throughput",
      "attached_to",
      "device_path",
      "status",
      "created_at",
    ]),
    tags: foundTags,
  },
  async read(input, api) {
    const volume = await selectOne(api, volumes, { noun: "volume", ...input });
    const { id, description, sourceSnapshotId: snapshot_id } = volume;
    return { ...volumeFacts(volume), id, description, snapshot_id, tags: tagsOrNull(storageTags, volume.tags) };
  },
});

const Tier = v.object({
  key: textOrEmpty,
  name: textOrEmpty,
  description: textOrEmpty,
  status: textOrEmpty,
  isDefault: flag,
  pricingTierKey: textOrEmpty,
  sortOrder: numberOrZero,
});

const tier = object({
  key: computed(string, "What a volume gives as its `volume_type`."),
  name: computed(string, "Name of the tier."),
  description: computed(string, "Description of the tier."),
  status: computed(string, "`offered`, `unavailable` or `coming_soon`."),
  is_default: computed(bool, "Whether a volume with no `volume_type` gets it."),
  pricing_tier_key: computed(string, "Its key in the price list."),
  sort_order: computed(number, "Its place in the platform's order."),
});

export const volumeTiersLookup = lookup({
  noun: "volume tiers",
  doc: "The tiers of block storage.",
  attributes: { volume_tiers: computed(listOf(tier), "The tiers, in the platform's order.") },
  read: async (_, api) => ({
    volume_tiers: (await listOnce(api, { path: "/v1/volume-tiers", key: "data", item: Tier })).map(
      ({ isDefault, pricingTierKey, sortOrder, ...rest }) => ({
        ...rest,
        is_default: isDefault,
        pricing_tier_key: pricingTierKey,
        sort_order: sortOrder,
      }),
    ),
  }),
});
