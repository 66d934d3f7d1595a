import type { Call } from "../../http/call";
import { receiveFile, signedForm } from "../../http/upload-form";
import { type UploadHandler, uploadUrl } from "../../http/uploads";
import { target } from "../../kind/locate";
import { newRecord } from "../../platform/record";
import { Refusal, wrongState } from "../../platform/refusal";
import { json, noContent } from "../../platform/reply";
import { GIB } from "../../platform/sizes";
import { perTenant, type Tenant } from "../../platform/tenant";
import { type Image, images } from "../compute/shared";
import { checkOwned, checkUploadsOn, stagings } from "./records";
import { settings } from "./settings";

const HOUR = 3_600_000;

const issued = perTenant(() => ({ times: [] as number[] }));

export function checkFormAllowance(tenant: Tenant): void {
  const forms = issued(tenant);
  forms.times = forms.times.filter((time) => time > Date.now() - HOUR);
  if (forms.times.length >= settings.of(tenant).imageFormsPerHour) {
    throw new Refusal(403, "quota_exceeded", "too many upload forms were issued in the last hour");
  }
}

export function issueForm(call: Call, image: Image) {
  const { tenant } = call;
  const { imageFormLifetime, imageMaxBytes } = settings.of(tenant);
  const form = signedForm(tenant, `staging/${image.id}`, imageFormLifetime, imageMaxBytes);
  const staging =
    stagings.find(tenant, "", image) ?? stagings.add(tenant, { ...newRecord(tenant, "active"), parent: image });
  staging.form = form;
  issued(tenant).times.push(Date.now());
  return { url: uploadUrl(call, `/images/${image.id}`), ...form, maxVirtualBytes: 200 * GIB };
}

export function answerForm(call: Call) {
  const image = target(images, call);
  checkOwned(image);
  checkUploadsOn(call.tenant);
  if (image.status !== "queued") throw wrongState(`the image is ${image.status}`);
  checkFormAllowance(call.tenant);
  return json(issueForm(call, image));
}

export const receiveImage: UploadHandler = async (upload) => {
  const { tenant, params } = upload;
  const staging = stagings.require(tenant, "", { parent: images.require(tenant, params[0] ?? "") });
  const { imageEtag } = settings.of(tenant);
  staging.file = await receiveFile(upload, staging.form, imageEtag === "md5" ? "md5" : undefined);
  const etag = staging.file.digest ?? (imageEtag === "wrong" ? "0".repeat(32) : `${"0".repeat(32)}-2`);
  return { ...noContent(), headers: { etag: `"${etag}"` } };
};
