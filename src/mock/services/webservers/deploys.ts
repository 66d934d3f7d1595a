import * as v from "valibot";
import type { Call, Wire } from "../../http/call";
import { receiveFile, signedForm } from "../../http/upload-form";
import { type UploadHandler, uploadUrl } from "../../http/uploads";
import { write } from "../../http/write";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { newRecord } from "../../platform/record";
import { parse, requiredText, wrongState } from "../../platform/refusal";
import { noContent } from "../../platform/reply";
import { optionalTags, strictTags } from "../../platform/tags";
import { type Tenant, timestamp } from "../../platform/tenant";
import { shownTags } from "../../platform/wire";
import type { Work } from "../../platform/work";
import { checkRunning } from "../managed/shared";
import { type Deploy, deploys, servers } from "./records";
import { settings } from "./settings";

const deployWire: Wire<Deploy> = (deploy, spell, tenant) => ({
  id: deploys.spell(spell, deploy),
  instanceId: servers.spell(spell, deploy.parent),
  tenantId: spell("ten", tenant.id),
  status: deploy.status,
  sha256: deploy.sha256,
  sizeBytes: deploy.archive?.size ?? 0,
  errorMessage: deploy.errorMessage,
  createdAt: deploy.createdAt,
  updatedAt: deploy.updatedAt ?? deploy.createdAt,
  tags: shownTags(deploy),
});

export const receiveArchive: UploadHandler = async (upload) => {
  const deploy = deploys.require(upload.tenant, upload.params[0] ?? "");
  deploy.archive = await receiveFile(upload, deploy.form, "sha256");
  return noContent();
};

function problemWith(tenant: Tenant, { archive, sha256 }: Deploy): string | undefined {
  if (!archive) return "no archive was uploaded";
  if (archive.digest !== sha256) return `checksum mismatch: the archive's SHA-256 is ${archive.digest}`;
  if (!archive.magic.startsWith("1f8b")) return "the archive is not a .tar.gz";
  return settings.of(tenant).webDeployError ?? undefined;
}

function start(call: Call) {
  const { tenant } = call;
  const deploy = target(deploys, call);
  const { sha256 } = parse(v.object({ sha256: requiredText }), call.body);
  checkRunning(deploy.parent, wrongState);
  if (deploy.status !== "pending_upload") throw wrongState(`the deploy is already ${deploy.status}`);
  function end(errorMessage?: string): void {
    const status = errorMessage === undefined ? "succeeded" : "failed";
    Object.assign(deploy, { status, errorMessage, updatedAt: timestamp(tenant.settings) });
  }
  const work: Work<Deploy> = {
    type: deploys.type,
    action: "start",
    target: deploy,
    start: () => ({
      subject: Object.assign(deploy, { status: "deploying", sha256 }),
      land: () => end(problemWith(tenant, deploy)),
      undo: () => end("the deploy's workflow failed"),
    }),
  };
  return write(call, work, { mode: "status", status: 202, wire: deployWire });
}

const path = "/webservers/:server/deploys";

export const deployKind = kind(deploys, {
  name: "webDeploys",
  path,
  wire: deployWire,
  tagRules: strictTags,
  create: {
    body: v.object({ tags: optionalTags }),
    make(_input, { tenant, parent, tags }) {
      const record = newRecord(tenant, "pending_upload", { tags });
      const form = signedForm(tenant, `deploys/${record.id}.tar.gz`, settings.of(tenant).webUploadLifetime);
      return { ...record, parent, form };
    },
    reply: (_shown, deploy, call) => ({
      deployId: deploys.spell(call.spell, deploy),
      uploadUrl: uploadUrl(call, `/deploys/${deploy.id}`),
      uploadFields: deploy.form.fields,
      expiresAt: deploy.form.expiresAt,
      status: deploy.status,
    }),
  },
  update: { method: "PATCH", body: v.strictObject({ tags: optionalTags }) },
  routes: { [`POST ${path}/:id/start`]: start },
  control: {
    parentField: "instanceId",
    hidden: ({ archive }) => ({ receivedSha256: archive?.digest }),
    sharedFields: ["status", "createdAt", "tags"],
    patch: {
      body: v.object({ errorMessage: v.optional(v.string()) }),
      apply: (deploy, fields) => Object.assign(deploy, fields),
    },
  },
});
