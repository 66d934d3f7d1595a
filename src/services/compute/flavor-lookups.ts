import * as v from "valibot";
import { listOnce } from "../../api/paging";
import { numberOrZero, someText, textOrEmpty } from "../../api/shapes";
import { lookup, requireOneSelector, theOneNamed } from "../../engine/lookup";
import { computed, Failure, listOf, number, object, optional, optionalComputed, string } from "../../framework";

const Flavor = v.object({
  id: someText,
  name: textOrEmpty,
  vcpus: numberOrZero,
  memory: numberOrZero,
  disk: numberOrZero,
  diskBytes: numberOrZero,
  category: textOrEmpty,
  family: textOrEmpty,
  generation: numberOrZero,
  status: textOrEmpty,
  successorId: textOrEmpty,
  baseVcpuRatio: numberOrZero,
  vcpuMultiplier: numberOrZero,
});

const flavors = { path: "/v1/flavors", key: "flavors", item: Flavor };

const summary = {
  id: computed(string, "ID of the flavor."),
  name: computed(string, "Name of the flavor."),
  vcpus: computed(number, "Number of virtual CPUs."),
  ram_mb: computed(number, "Memory in MB."),
  disk_gb: computed(number, "Root disk in GB."),
  category: computed(string, "Category, such as `general` or `compute`."),
};

const summarize = ({ id, name, vcpus, memory, disk, category }: v.InferOutput<typeof Flavor>) => ({
  id,
  name,
  vcpus,
  ram_mb: memory,
  disk_gb: disk,
  category,
});

export const flavorLookup = lookup({
  noun: "flavor",
  doc: "One flavor, by its ID or its name. A deprecated one gives a warning, and a retired one an error.",
  attributes: {
    ...summary,
    id: optionalComputed(string, "ID of the flavor. Set this or `name`."),
    name: optionalComputed(string, "Name of the flavor, such as `gp1.small`."),
    family: optionalComputed(
      string,
      "Family, such as `gp`. Setting it filters nothing, and a mismatch gives a warning.",
    ),
    status: optionalComputed(string, "`preview`, `active` or `deprecated`. Setting it works as for `family`."),
    disk_bytes: computed(number, "Root disk in bytes, or 0 if the platform does not say."),
    generation: computed(number, "Generation of the hardware."),
    successor_id: computed(string, "Flavor that takes its place, if any."),
    base_vcpu_ratio: computed(number, "Share of a physical CPU behind each virtual one."),
    vcpu_multiplier: computed(number, "Weight of its virtual CPUs."),
  },
  async read(input, api, { warn }) {
    const selector = { noun: "flavor", ...input };
    requireOneSelector(selector);
    const all = await listOnce(api, flavors);
    const byId = all.map((flavor) => ({ id: flavor.id, name: flavor.id, flavor }));
    const flavor = input.id
      ? theOneNamed(byId, { ...selector, name: input.id, nameAttribute: "id" }).flavor
      : theOneNamed(all, selector);

    const { name, family, status, generation, successorId } = flavor;
    const at = input.id ? "id" : "name";
    const advice = successorId ? `Use its successor, ${successorId}.` : "Choose another from frostmoln_flavors.";
    if (status === "retired") throw new Failure(`The flavor ${name} is retired`, advice, at);
    if (status === "deprecated") warn(`The flavor ${name} is deprecated`, advice, at);
    for (const field of ["family", "status"] as const) {
      if (!input[field] || input[field] === flavor[field]) continue;
      warn(`The flavor ${name} has another ${field}`, `It is "${flavor[field]}", not "${input[field]}".`, field);
    }
    return {
      ...summarize(flavor),
      family,
      status,
      generation,
      disk_bytes: flavor.diskBytes,
      successor_id: successorId,
      base_vcpu_ratio: flavor.baseVcpuRatio,
      vcpu_multiplier: flavor.vcpuMultiplier,
    };
  },
});

export const flavorsLookup = lookup({
  noun: "flavors",
  doc: "All flavors, retired ones included.",
  attributes: {
    category: optional(string, "Only flavors of exactly this category."),
    flavors: computed(listOf(object(summary)), "The flavors, in the platform's order."),
  },
  read: async ({ category }, api) => ({
    flavors: (await listOnce(api, flavors))
      .filter((flavor) => !category || flavor.category === category)
      .map(summarize),
  }),
});
