import { bool, catalog, catalogLookup, computed, listOf, object, string } from "../../engine";

const place = (noun: string) => ({
  id: computed(string, `ID of the ${noun}.`),
  name: computed(string, `Name of the ${noun}.`),
  status: computed(string, "Status, such as `active` or `maintenance`."),
  is_default: computed(bool, `Whether it is the default ${noun}.`),
});

const zone = object({ ...place("zone"), city: computed(string, "City that the zone is in.") });

const regions = catalog(
  { path: "/v1/regions", key: "data" },
  {
    ...place("region"),
    description: computed(string, "Description of the region."),
    country: computed(string, "Country code, such as `SE`."),
    availability_zones: computed(listOf(zone), "Availability zones of the region."),
  },
);

export const regionsLookup = catalogLookup(regions, {
  name: "regions",
  noun: "regions",
  doc: "All regions and their availability zones.",
});
