import type { Api } from "../../api/api";
import { path } from "../../api/endpoint";
import { listOnce } from "../../api/paging";
import {
  catalog,
  computed,
  Failure,
  idType,
  listOf,
  lookup,
  number,
  object,
  optional,
  optionalComputed,
  requireOneSelector,
  string,
  theOneNamed,
} from "../../engine";
import { messageOf } from "../../runtime/errors";

const summary = {
  id: computed(string, "ID of the image."),
  name: computed(string, "Name of the image."),
  os_distro: computed(string, "Distribution, such as `ubuntu`."),
  os_version: computed(string, "Version of the distribution."),
  min_disk_gb: computed(number, "Least root disk that it needs, in GB.", { field: "minDisk" }),
  min_ram_mb: computed(number, "Least memory that it needs, in MB.", { field: "minRam" }),
  status: computed(string, "Status, such as `active`."),
};

const images = catalog(
  { path: "/images", key: "images" },
  {
    ...summary,
    id: optionalComputed(idType, "ID of the image. Set this or `name`."),
    name: optionalComputed(string, "Name of the image, such as `ubuntu-24.04`."),
    min_disk_bytes: computed(number, "Least root disk in bytes, or 0 if the platform does not say."),
    created_at: computed(string, "Time of creation."),
  },
);

export async function verifyImage(id: string, api: Api): Promise<string | undefined> {
  const read = () => api.find(path`/images/${id}`, images.item);
  const image = (await read()) ?? (await read());
  if (!image) return `There is no image ${id}. It takes an ID, which the data source frostmoln_image finds by name.`;
  return image.status === "active" ? undefined : `The image ${image.name} is ${image.status}, and not active.`;
}

export const imageLookup = lookup({
  noun: "image",
  doc: "One image, by its ID or its name. If the name comes to mean a newer image, instances that use it are planned for replacement; pin the ID, or use `ignore_changes`.",
  attributes: images.attributes,
  async read(input, api) {
    const selector = { noun: "image", ...input };
    requireOneSelector(selector);
    return input.id
      ? api.get(path`/images/${input.id}`, images.item)
      : theOneNamed(await listOnce(api, images), selector);
  },
});

export const imagesLookup = lookup({
  noun: "images",
  doc: "The images that the tenant can use.",
  attributes: {
    os_distro: optional(string, "Only images of exactly this distribution."),
    name_regex: optional(string, "Only images whose name has a match for this RE2 pattern."),
    images: computed(listOf(object(summary)), "The images, in the platform's order."),
  },
  async read({ os_distro, name_regex }, api) {
    const pattern = name_regex ? await compile(name_regex) : undefined;
    const isWanted = (image: { name: string; os_distro: string }) =>
      (!os_distro || image.os_distro === os_distro) && (pattern?.matcher(image.name).find() ?? true);
    return { images: (await listOnce(api, images)).filter(isWanted) };
  },
});

async function compile(pattern: string) {
  const { RE2JS } = await import("re2js");
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    throw new Failure(
      "Invalid name_regex",
      `${messageOf(error)}. The syntax is RE2, which has no lookaround.`,
      "name_regex",
    );
  }
}
