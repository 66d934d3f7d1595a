import * as v from "valibot";
import { kind } from "../../kind/kind";
import { newRecord } from "../../platform/record";
import { inUse, optionalText, Refusal, requiredText } from "../../platform/refusal";
import { count } from "../../platform/settings";
import { GIB } from "../../platform/sizes";
import { optionalTags, strictTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { type Image, images, imageWire, instances } from "../compute/shared";
import { answerForm, checkFormAllowance, issueForm } from "./forms";
import { activate, startImport } from "./imports";
import { checkOwned, setDetails, stagings } from "./records";
import { settings } from "./settings";

const imageName = v.pipe(requiredText, v.regex(/^.{1,255}$/su, "must be at most 255 characters"));

const editable = v.object({
  minDisk: v.nullish(count),
  minRam: v.nullish(count),
  defaultUser: v.nullish(v.pipe(v.string(), v.regex(/^([A-Za-z_][\w-]{0,31})?$/, "is not a valid user name"))),
});

function edit(image: Image, { minDisk, minRam, defaultUser }: v.InferOutput<typeof editable>): void {
  image.minDisk = minDisk ?? image.minDisk;
  image.minRam = minRam ?? image.minRam;
  if (typeof defaultUser !== "string") return;
  // Only the metadata says what the customer set. The top-level field falls back on the distribution.
  const metadata = defaultUser ? { default_user: defaultUser } : undefined;
  setDetails(image, { metadata, defaultUser: defaultUser || image.osDistro });
}

const givesForm = (tenant: Tenant) => settings.of(tenant).imageUploads && settings.of(tenant).imageFormInCreate;

function checkAllowance(tenant: Tenant): void {
  const { images: allowed = Infinity, stagedImages = Infinity } = tenant.settings.quota;
  const own = images.all(tenant).filter(({ platformMade }) => !platformMade);
  if (own.length >= allowed) throw new Refusal(409, "quota_exceeded", "the image allowance is full");
  if (own.filter(({ status }) => status === "queued").length >= stagedImages) {
    throw new Refusal(403, "quota_exceeded", "too many images are staged");
  }
  if (givesForm(tenant)) checkFormAllowance(tenant);
}

function checkDeletable(image: Image, tenant: Tenant): void {
  const refusal = (message: string, details: object) =>
    new Refusal(409, "invalid_state", message, { siblings: { details } });
  checkOwned(image);
  if (image.status === "importing") {
    throw refusal("an import is running", { reason: "import_running", retryAfterSeconds: 3900 });
  }
  if (image.details?.protected) throw refusal("the image is protected", { reason: "protected" });
  if (image.status === "pending_delete") throw refusal("the image is pending_delete", { reason: "undeletable_status" });
  if (instances.all(tenant).some((instance) => instance.image === image)) {
    throw inUse("instances were launched from this image");
  }
}

export const imageKind = kind(images, {
  name: "images",
  path: "/images",
  wire: imageWire,
  tagRules: strictTags,
  create: {
    body: v.object({
      ...editable.entries,
      name: imageName,
      description: optionalText,
      diskFormat: v.picklist(["qcow2", "raw"]),
      containerFormat: v.literal("bare"),
      architecture: v.nullish(v.literal("x86_64")),
      visibility: v.nullish(v.literal("private")),
      osDistro: optionalText,
      osVersion: optionalText,
      resourceTags: optionalTags,
    }),
    tagField: "resourceTags",
    make(input, { tenant, tags, call }) {
      if (call) checkAllowance(tenant);
      const { name, description, osDistro, osVersion, diskFormat, containerFormat, architecture } = input;
      const image: Image = {
        ...newRecord(tenant, "queued", { name, description, tags }),
        osDistro,
        osVersion,
        minDisk: 0,
        minRam: 0,
        visibility: "private",
        details: {
          diskFormat,
          containerFormat,
          architecture,
          owner: tenant.id,
          size: 0,
          virtualSize: 0,
          tags: ["custom"],
        },
      };
      edit(image, { ...input, defaultUser: input.defaultUser ?? "" });
      return image;
    },
    reply: (shown, image, call) => ({ ...shown, upload: givesForm(call.tenant) ? issueForm(call, image) : undefined }),
  },
  get: false,
  update: {
    method: "PUT",
    body: v.object({
      ...editable.entries,
      name: v.nullish(imageName),
      description: v.nullish(v.string()),
      resourceTags: optionalTags,
    }),
    tagField: "resourceTags",
    check: checkOwned,
    apply: (image, input) => edit(image, input),
  },
  delete: { check: (image, { tenant }) => checkDeletable(image, tenant) },
  routes: { "POST /images/:id/upload": answerForm, "POST /images/:id/import": startImport },
  control: {
    hidden: (image, _spell, tenant) => ({ uploaded: stagings.find(tenant, "", image)?.file }),
    seedDefaults: { name: "seeded", diskFormat: "qcow2", containerFormat: "bare" },
    seed: { body: v.object({}), apply: (image, _input, tenant) => activate(tenant, image, { size: GIB }) },
    patch: {
      body: v.object({ ...editable.entries, protected: v.optional(v.boolean()) }),
      apply(image, input) {
        edit(image, input);
        if (input.protected !== undefined) setDetails(image, { protected: input.protected });
      },
    },
  },
});
