import type { Received, SignedForm } from "../../http/upload-form";
import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import { Refusal } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { type Image, images } from "../compute/shared";
import { settings } from "./settings";

/** What object storage knows of a custom image. */
export interface Staging extends Stored {
  parent: Image;
  form?: SignedForm;
  file?: Received;
}

export const stagings = store<Staging>({ noun: "upload", key: "singleton", parent: images });

export function setDetails(image: Image, fields: Record<string, unknown>): void {
  image.details = { ...image.details, ...fields };
}

export function checkOwned({ visibility }: Image): void {
  if (visibility === "public") throw new Refusal(403, "forbidden", "a public image cannot be changed");
}

export function checkUploadsOn(tenant: Tenant): void {
  if (!settings.of(tenant).imageUploads) throw new Refusal(503, "internal_error", "image uploads are switched off");
}
