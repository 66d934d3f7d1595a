// One deploy: the platform's record of an archive on its way to an instance.

import * as v from "valibot";
import { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { asSentence, excerpt } from "../../api/redact";
import { someText, type Tags, textOrNull } from "../../api/shapes";
import { formFields, formUrl, sizeOfFile, uploadFile } from "../../api/upload";
import {
  allTimeouts,
  computed,
  entity,
  identifier,
  nullableString,
  parentId,
  type Schema,
  strictTags,
  type Writing,
} from "../../engine";

export const TIMEOUTS = allTimeouts("2h");
const UPLOAD_LIMIT = { ms: 15 * 60_000, label: "15m" };
export const WEB_SERVERS = ["frostmoln_nginx_instance", "frostmoln_apache_instance"] as const;

export const NOT_STARTED = "pending_upload";

const Outcome = v.object({ errorMessage: textOrNull });

export const deploy = entity({
  noun: "deployment",
  doc: "The record of one deploy. Terraform sees it only through `frostmoln_webserver_deployment`.",
  path: "/webservers/{instance_id}/deploys",
  updateMethod: "PATCH",
  nameAttribute: "instance_id",
  tags: strictTags,
  timeouts: TIMEOUTS,
  extra: Outcome,
  attributes: {
    id: identifier("ID of the deploy."),
    instance_id: parentId(WEB_SERVERS, "Web server to deploy to.", "content belongs to one instance"),
    status: computed(nullableString, "Status of the latest deploy, such as `succeeded`."),
  },
});

const Offer = v.object({ deployId: someText, uploadUrl: formUrl, uploadFields: formFields });

interface Archive {
  readonly instance_id: string;
  readonly source_archive: string;
  /** Null if the plan could not read the file. */
  readonly source_hash: string | null;
  readonly tags: Tags;
}

/** Uploads the archive and waits until it is live. `track` is told what is known as soon as it is. */
export async function runDeploy(
  { instance_id, source_archive, source_hash: plannedHash, tags }: Archive,
  writing: Writing<Schema>,
  track: (progress: { deploy_id?: string; source_hash?: string; status: string }) => void,
) {
  const { api } = writing;
  await sizeOfFile(source_archive);
  // A deploy that is never started does nothing, so a lost answer is cured by asking again.
  const reply = await api.send({
    method: "POST",
    path: path`/webservers/${instance_id}/deploys`,
    body: tags.size > 0 ? { tags } : undefined,
    repeatable: true,
  });
  const { deployId, uploadUrl: url, uploadFields: fields } = reply.parse(Offer);
  track({ deploy_id: deployId, status: NOT_STARTED });

  const { digest } = await uploadFile(api, {
    url,
    fields,
    path: source_archive,
    algorithm: "sha256",
    limit: UPLOAD_LIMIT,
  });
  if (plannedHash !== null && digest !== plannedHash) {
    throw new ApiError(
      `${JSON.stringify(source_archive)} has changed since the plan, so it was not deployed. Plan again.`,
    );
  }
  track({ source_hash: digest, status: "deploying" });
  const { path: own, change, get } = deploy.open(writing, { instance_id, id: deployId });
  await change({
    what: "the deploy to end",
    send: { method: "POST", path: `${own}/start`, body: { sha256: digest } },
    hasBegun: ({ status }) => status !== NOT_STARTED,
    isDone: ({ status }) => status === "succeeded",
    failure: ({ status, extra }) =>
      status === "failed" &&
      asSentence(`The deploy ${deployId} failed: ${excerpt(extra.errorMessage ?? "the platform gave no reason")}`),
  });
  return {
    deploy_id: deployId,
    source_hash: digest,
    status: "succeeded",
    tags_all: (await get().catch(() => null))?.tags,
  };
}
