import { checkId, idType } from "../../engine/ids";
import { lookup, tagsOrNull } from "../../engine/lookup";
import { instanceTags } from "../../engine/tag-families";
import { computed, mapOf, nullable, required, string } from "../../framework";
import { attributes } from "./instance-attributes";
import { instanceFacts, instances } from "./instances";

const text = (doc: string) => computed(nullable(string), doc);
const { flavor_name, image_name, private_ip, public_ip, created_at } = attributes;

export const instanceLookup = lookup({
  noun: "instance",
  doc: "An existing instance, by its ID.",
  attributes: {
    id: required(idType, "ID of the instance.", { check: checkId }),
    name: text("Name of the instance."),
    status: text("Status, such as `ACTIVE` or `SHUTOFF`."),
    flavor_id: text("ID of the flavor."),
    flavor_name,
    image_id: text("ID of the image."),
    image_name,
    zone: text("Availability zone."),
    vpc_id: text("VPC of its first network."),
    subnet_id: text("Subnet of its first network."),
    private_ip,
    public_ip,
    tags: computed(nullable(mapOf(string)), "Its tags, or null if it has none."),
    created_at,
  },
  async read({ id }, api) {
    const instance = await api.get(instances.pathOf(id), instances.item);
    return {
      ...instanceFacts(instance),
      flavor_id: instance.flavorId,
      image_id: instance.imageId,
      vpc_id: instance.networks[0]?.networkId ?? null,
      subnet_id: instance.networks[0]?.subnetId ?? null,
      tags: tagsOrNull(instanceTags, instance.tags),
    };
  },
});
