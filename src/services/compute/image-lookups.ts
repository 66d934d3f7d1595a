import * as v from "valibot";
import { listOnce } from "../../api/paging";
import { numberOrZero, someText, textOrEmpty } from "../../api/shapes";
import { idType } from "../../engine/ids";
import { lookup, selectOne } from "../../engine/lookup";
import {
  computed,
  Failure,
  listOf,
  messageOf,
  number,
  object,
  optional,
  optionalComputed,
  string,
} from "../../framework";

const Image = v.object({
  id: someText,
  name: textOrEmpty,
  osDistro: textOrEmpty,
  osVersion: textOrEmpty,
  minDisk: numberOrZero,
  minDiskBytes: numberOrZero,
  minRam: numberOrZero,
  status: textOrEmpty,
  createdAt: textOrEmpty,
});

const images = { path: "/images", key: "images", item: Image };

const summary = {
  id: computed(string, "ID of the image."),
  name: computed(string, "Name of the image."),
  os_distro: computed(string, "Distribution, such as `ubuntu`."),
  os_version: computed(string, "Version of the distribution."),
  min_disk_gb: computed(number, "Least root disk that it needs, in GB."),
  min_ram_mb: computed(number, "Least memory that it needs, in MB."),
  status: computed(string, "Status, such as `active`."),
};

const summarize = (image: v.InferOutput<typeof Image>) => ({
  id: image.id,
  name: image.name,
  os_distro: image.osDistro,
  os_version: image.osVersion,
  min_disk_gb: image.minDisk,
  min_ram_mb: image.minRam,
  status: image.status,
});

export const imageLookup = lookup({
  noun: "image",
  doc: "One image, by its ID or its name. If the name comes to mean a newer image, instances that use it are planned for replacement; pin the ID, or use `ignore_changes`.",
  attributes: {
    ...summary,
    id: optionalComputed(idType, "ID of the image. Set this or `name`."),
    name: optionalComputed(string, "Name of the image, such as `ubuntu-24.04`."),
    min_disk_bytes: computed(number, "Least root disk in bytes, or 0 if the platform does not say."),
    created_at: computed(string, "Time of creation."),
  },
  async read(input, api) {
    const image = await selectOne(api, images, { noun: "image", ...input });
    return { ...summarize(image), min_disk_bytes: image.minDiskBytes, created_at: image.createdAt };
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
    const all = await listOnce(api, images);
    const wanted = all.filter(
      ({ name, osDistro }) => (!os_distro || osDistro === os_distro) && (pattern?.matcher(name).find() ?? true),
    );
    return { images: wanted.map(summarize) };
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
