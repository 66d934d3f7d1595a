import { createHash } from "node:crypto";
import type { Call } from "../../http/call";
import type { Received } from "../../http/upload-form";
import { write } from "../../http/write";
import { target } from "../../kind/locate";
import { Refusal, wrongState } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import type { Work } from "../../platform/work";
import { type Image, images } from "../compute/shared";
import { checkOwned, checkUploadsOn, setDetails, stagings } from "./records";
import { settings } from "./settings";

const QCOW2_MAGIC = "514649fb";

/** A failed import goes back to "queued", so only these fields show it. */
function fail(image: Image, reason: string): void {
  image.status = "queued";
  setDetails(image, { importFailed: true, importFailureReason: reason || undefined, importFailedStores: ["default"] });
}

export function activate(tenant: Tenant, image: Image, { size, digest }: Omit<Received, "magic">): void {
  const virtualSize = settings.of(tenant).imageVirtualSize ?? size;
  // A qcow2 is stored as raw, so its checksum is not the file's.
  const checksum = (image.details?.diskFormat === "raw" && digest) || createHash("md5").update(image.id).digest("hex");
  image.status = "active";
  image.minDisk = Math.max(image.minDisk, Math.ceil(virtualSize / 1e9));
  setDetails(image, { size, virtualSize, checksum });
}

function finish(tenant: Tenant, image: Image, file: Received): void {
  if (image.status !== "importing") return;
  const { imageImportFailure } = settings.of(tenant);
  if (imageImportFailure !== null) fail(image, imageImportFailure);
  else if ((file.magic === QCOW2_MAGIC) !== (image.details?.diskFormat === "qcow2")) fail(image, "declaredFormat");
  else activate(tenant, image, file);
}

function checkFreeSlot(tenant: Tenant): void {
  const limit = settings.of(tenant).imageConcurrentImports;
  const used = images.all(tenant).filter(({ status }) => status === "importing").length;
  if (used < limit) return;
  const details = { cap: "concurrent_imports", limit, used };
  throw new Refusal(429, "rate_limited", "another import is running", { siblings: { details } });
}

export function startImport(call: Call) {
  const { tenant } = call;
  const image = target(images, call);
  checkOwned(image);
  checkUploadsOn(tenant);
  if (image.status !== "queued") throw wrongState(`the image is ${image.status}`);
  const file = stagings.find(tenant, "", image)?.file;
  if (!file) throw wrongState("no file has been uploaded for the image");
  checkFreeSlot(tenant);
  const work: Work<Image> = {
    type: images.type,
    action: "import",
    target: image,
    start() {
      image.status = "importing";
      setDetails(image, { importFailed: undefined, importFailureReason: undefined, importFailedStores: undefined });
      return { subject: image, land: () => finish(tenant, image, file), undo: () => fail(image, "unknown") };
    },
  };
  return write(call, work, { mode: "status", status: 202 });
}
