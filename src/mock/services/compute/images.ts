import * as v from "valibot";
import type { ObjectRoutes } from "../../control/control-request";
import { type Call, type Routes, show, type Wire } from "../../http/call";
import { list } from "../../http/list";
import { target } from "../../kind/locate";
import { store } from "../../kind/store";
import { newRecord, type Stored } from "../../platform/record";
import { optionalText, parse, requiredText } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { allocatedBytes } from "../../platform/sizes";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { settings } from "./settings";

export interface Image extends Stored {
  osDistro?: string;
  osVersion?: string;
  minDisk: number;
  minRam: number;
  visibility: "public" | "private";
  /** More fields for the API to show, on an image that another service made. */
  details?: Record<string, unknown>;
}

export const images = store<Image>({ noun: "image", prefix: "img", otherPrefix: "isn", missingCode: "NOT_FOUND" });

export function imageName(tenant: Tenant, { name, visibility }: Image): string {
  if (visibility !== "public" || settings.of(tenant).imageNames === "slug") return name;
  return name.charAt(0).toUpperCase() + name.slice(1).replace("-", " ");
}

/** The login user, which the platform tells from the distribution unless the owner has named one. */
export const defaultUser = (image: Image) => image.details?.defaultUser ?? image.osDistro;

export const imageWire: Wire<Image> = (image, spell, tenant) => {
  const { osDistro, osVersion, minDisk, minRam, status, createdAt } = image;
  const name = imageName(tenant, image);
  const id = spell("img", image.id);
  return {
    ...omitEmpty({
      id,
      name,
      osDistro,
      osVersion,
      minDisk,
      minRam,
      status,
      createdAt,
      minDiskBytes: allocatedBytes(minDisk),
    }),
    ...omitEmpty({ description: image.description, visibility: image.visibility, defaultUser: defaultUser(image) }),
    resourceTags: shownTags(image),
    ...image.details,
  };
};

const fixedId = (serial: number) => `11111111-0000-4000-8000-${String(serial).padStart(12, "0")}`;
export const DEFAULT_IMAGE_ID = fixedId(1);

const addImage = (tenant: Tenant, fields: Partial<Image>) =>
  images.add(tenant, {
    ...newRecord(tenant, "active"),
    minDisk: 10,
    minRam: 512,
    visibility: "private",
    platformMade: true,
    ...fields,
  });

export function addFirstImages(tenant: Tenant): void {
  const add = (serial: number, name: string, osDistro?: string, osVersion?: string, status = "active") =>
    addImage(tenant, {
      id: fixedId(serial),
      name,
      osDistro,
      osVersion,
      status,
      visibility: serial < 100 ? "public" : "private",
      createdAt: "2026-01-01T00:00:00Z",
    });
  add(1, "ubuntu-24.04", "ubuntu", "24.04");
  add(2, "ubuntu-22.04", "ubuntu", "22.04");
  add(3, "debian-12", "debian", "12");
  add(4, "flatcar-stable", "flatcar", "stable");
  add(5, "ubuntu-20.04", "ubuntu", "20.04", "deactivated");
  add(100 + tenant.serial, `${tenant.name}-private`);
}

const listImages = (call: Call) => list(call, images.all(call.tenant), imageWire, { key: "images" });
const getImage = (call: Call) => show(call, target(images, call), imageWire);

export const imageRoutes: Routes = {
  "GET /images": listImages,
  "GET /images/:id": getImage,
  "GET /v1/images": listImages,
  "GET /v1/images/:id": getImage,
};

const imageSchema = v.strictObject({
  name: requiredText,
  osDistro: optionalText,
  osVersion: optionalText,
  status: v.optional(requiredText, "active"),
});

export const imageControl: ObjectRoutes = {
  "POST /images": ({ tenant, spell, body }) =>
    json(imageWire(addImage(tenant, parse(imageSchema, body)), spell, tenant), 201),
};
