import * as v from "valibot";
import { listOnce } from "../../api/paging";
import { flag, many, textOrEmpty } from "../../api/shapes";
import { lookup } from "../../engine/lookup";
import { bool, computed, listOf, object, string } from "../../framework";

const place = { id: textOrEmpty, name: textOrEmpty, status: textOrEmpty, isDefault: flag };
const Region = v.object({
  ...place,
  description: textOrEmpty,
  country: textOrEmpty,
  availabilityZones: many(v.object({ ...place, city: textOrEmpty })),
});

const placeAttributes = (noun: string) => ({
  id: computed(string, `ID of the ${noun}.`),
  name: computed(string, `Name of the ${noun}.`),
  status: computed(string, "Status, such as `active` or `maintenance`."),
  is_default: computed(bool, `Whether it is the default ${noun}.`),
});

const zone = object({ ...placeAttributes("zone"), city: computed(string, "City that it is in.") });
const region = object({
  ...placeAttributes("region"),
  description: computed(string, "Description of the region."),
  country: computed(string, "Country code, such as `SE`."),
  availability_zones: computed(listOf(zone), "Its availability zones."),
});

export const regionsLookup = lookup({
  noun: "regions",
  doc: "All regions and their availability zones.",
  attributes: { regions: computed(listOf(region), "The regions, in the platform's order.") },
  read: async (_, api) => ({
    regions: (await listOnce(api, { path: "/v1/regions", key: "data", item: Region })).map(
      ({ isDefault, availabilityZones, ...rest }) => ({
        ...rest,
        is_default: isDefault,
        availability_zones: availabilityZones.map(({ isDefault, ...rest }) => ({ ...rest, is_default: isDefault })),
      }),
    ),
  }),
});
