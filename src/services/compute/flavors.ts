import { listOnce } from "../../api/paging";
import {
  catalog,
  computed,
  Failure,
  listOf,
  lookup,
  number,
  object,
  offeredIn,
  optional,
  optionalComputed,
  requireOneSelector,
  string,
  theOneNamed,
} from "../../engine";
import { byteSize } from "../managed/shared";

const summary = {
  id: computed(string, "ID of the flavor."),
  name: computed(string, "Name of the flavor."),
  vcpus: computed(number, "Number of virtual CPUs."),
  ram_mb: computed(number, "Memory in MB.", { field: "memory" }),
  disk_gb: computed(number, "Root disk in GB.", { field: "disk" }),
  disk_bytes: byteSize("Root disk in bytes."),
  category: computed(string, "Category, such as `general` or `compute`."),
};

const flavors = catalog(
  { path: "/v1/flavors", key: "flavors" },
  {
    ...summary,
    id: optionalComputed(string, "ID of the flavor. Set this or `name`."),
    name: optionalComputed(string, "Name of the flavor, such as `gp1.small`."),
    family: optionalComputed(
      string,
      "Family, such as `gp`. Setting it does not filter, but gives a warning if the flavor has another family.",
    ),
    status: optionalComputed(
      string,
      "`preview`, `active` or `deprecated`. Setting it does not filter, but gives a warning if the flavor has another status.",
    ),
    generation: computed(number, "Generation of the hardware."),
    successor_id: computed(string, "ID of the flavor that succeeds this one, if any."),
    base_vcpu_ratio: computed(number, "Share of a physical CPU behind each virtual one."),
    vcpu_multiplier: computed(number, "Relative weight of the flavor's virtual CPUs."),
  },
);

export const offeredFlavors = offeredIn("flavor", flavors, ({ id, name, status }) =>
  status === "retired" ? [] : [id, name],
);

export const flavorLookup = lookup({
  noun: "flavor",
  doc: "One flavor, by its ID or its name. A deprecated one gives a warning, and a retired one an error.",
  attributes: flavors.attributes,
  async read(input, api, { warn }) {
    const selector = { noun: "flavor", ...input };
    requireOneSelector(selector);
    const all = await listOnce(api, flavors);
    const byId = all.map((flavor) => ({ id: flavor.id, name: flavor.id, flavor }));
    const flavor = input.id
      ? theOneNamed(byId, { ...selector, name: input.id, nameAttribute: "id" }).flavor
      : theOneNamed(all, selector);

    const { name, status, successor_id } = flavor;
    const at = input.id ? "id" : "name";
    const advice = successor_id ? `Use its successor, ${successor_id}.` : "Choose another from frostmoln_flavors.";
    if (status === "retired") throw new Failure(`The flavor ${name} is retired`, advice, at);
    if (status === "deprecated") warn(`The flavor ${name} is deprecated`, advice, at);
    for (const field of ["family", "status"] as const) {
      if (!input[field] || input[field] === flavor[field]) continue;
      warn(`The flavor ${name} has another ${field}`, `It is "${flavor[field]}", not "${input[field]}".`, field);
    }
    return flavor;
  },
});

export const flavorsLookup = lookup({
  noun: "flavors",
  doc: "All flavors, retired ones included.",
  attributes: {
    category: optional(string, "List only the flavors of exactly this category."),
    flavors: computed(listOf(object(summary)), "The flavors, in the platform's order."),
  },
  read: async ({ category }, api) => ({
    flavors: (await listOnce(api, flavors)).filter((flavor) => !category || flavor.category === category),
  }),
});
