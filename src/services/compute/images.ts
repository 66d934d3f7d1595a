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
  nearestHint,
  number,
  object,
  optional,
  optionalComputed,
  string,
  theOneNamed,
} from "../../engine";
import { messageOf } from "../../runtime/errors";
import { byteSize } from "../managed/shared";

const summary = {
  id: computed(string, "ID of the image."),
  name: computed(string, "Name of the image."),
  os_distro: computed(string, "Distribution, such as `ubuntu`."),
  os_version: computed(string, "Version of the distribution."),
  min_disk_gb: computed(number, "Smallest root disk that the image needs, in GB.", { field: "minDisk" }),
  min_disk_bytes: byteSize("Smallest root disk that the image needs, in bytes."),
  min_ram_mb: computed(number, "Least memory that the image needs, in MB.", { field: "minRam" }),
  status: computed(string, "Status, such as `active`."),
};

const attributes = {
  ...summary,
  id: optionalComputed(idType, "ID of the image."),
  name: optionalComputed(string, "Name of the image, spelled exactly as the platform has it."),
  os_distro: optionalComputed(string, "Distribution, such as `ubuntu`, in any letter case."),
  os_version: optionalComputed(string, "Version of the distribution, such as `24.04`."),
  created_at: computed(string, "Time when it was created."),
};

const images = catalog(
  { path: "/images", key: "images" },
  { ...attributes, visibility: computed(string, ""), default_user: computed(string, "") },
);

export async function verifyImage(id: string, api: Api): Promise<string | undefined> {
  const image = await api.find(path`/images/${id}`, images.item);
  if (!image) return `There is no image ${id}. It takes an ID, which the data source frostmoln_image finds by name.`;
  return image.status === "active" ? undefined : `The image ${image.name} is ${image.status}, and not active.`;
}

/** The platform sets a console password for the image's login user, so it has to know that user. */
export async function lacksLoginUser(id: string, api: Api): Promise<boolean> {
  return (await api.find(path`/images/${id}`, images.item))?.default_user === "";
}

/** The tenant's own images do not count, so that an upload cannot change what a configuration means. */
async function imageOfRelease(distro: string, version: string, api: Api) {
  const offered = (await listOnce(api, images)).filter(
    ({ status, visibility }) => status === "active" && visibility !== "private",
  );
  const releaseOf = (image: { os_distro: string; os_version: string }) =>
    `${image.os_distro.toLowerCase()} ${image.os_version}`;
  const wanted = releaseOf({ os_distro: distro, os_version: version });
  const [only, ...others] = offered.filter((image) => releaseOf(image) === wanted);
  if (!only)
    throw new Failure(`No image of ${wanted} is on offer`, nearestHint(wanted, offered.map(releaseOf)), "os_version");
  if (others.length === 0) return { ...only, os_distro: distro };
  const choices = [only, ...others].map(({ id, name }) => `  ${id}  ${name}`).join("\n");
  throw new Failure(
    `More than one image of ${wanted} is on offer`,
    `Set id or name instead:\n${choices}`,
    "os_version",
  );
}

export const imageLookup = lookup({
  noun: "image",
  doc: "One image, by its `id`, its `name`, or its `os_distro` and `os_version`. A search by distribution finds only the platform's own active images. If the platform publishes a newer image that matches, the plan replaces the instances that use this data source. To avoid that, pin the ID, or use `ignore_changes`.",
  attributes,
  async read({ id, name, os_distro, os_version }, api) {
    if ([id, name, os_distro].filter(Boolean).length !== 1 || !os_distro !== !os_version) {
      throw new Failure("Cannot look up image", "Set exactly one of id and name, or else os_distro and os_version.");
    }
    if (os_distro && os_version) return imageOfRelease(os_distro, os_version, api);
    return id
      ? api.get(path`/images/${id}`, images.item)
      : theOneNamed(await listOnce(api, images), { noun: "image", id, name });
  },
});

export const imagesLookup = lookup({
  noun: "images",
  doc: "The images that the tenant can use.",
  attributes: {
    os_distro: optional(string, "List only the images of exactly this distribution."),
    name_regex: optional(string, "List only the images whose name contains a match for this RE2 pattern."),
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
