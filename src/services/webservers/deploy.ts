// One deploy: the platform's record of an archive on its way to an instance.
import * as v from "valibot";
import { ApiError, factsOf } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { briefly } from "../../api/poll";
import { asSentence, redact } from "../../api/redact";
import { parsePart, someText, type Tags, textOrNull } from "../../api/shapes";
import { formFields, formUrl, sizeOfFile, uploadFile } from "../../api/upload";
import {
  allTimeouts,
  computed,
  entity,
  identifier,
  nullableString,
  parentId,
  strictTags,
  type Writing,
} from "../../engine";
import { openTarget } from "../../engine/target";
import type { Schema } from "../../framework";

export const TIMEOUTS = allTimeouts("2h");
const UPLOAD_LIMIT = { ms: 15 * 60_000, label: "15m" };
export const NOT_STARTED = "pending_upload";

const Outcome = v.object({ errorMessage: textOrNull });

export const deploy = entity({
  noun: "deployment",
  doc: "The record of one deploy. Terraform sees it only through `frostmoln_webserver_deployment`.",
  version: 1,
  route: { path: "/webservers/{instance_id}/deploys", update: "PATCH" },
  nameAttribute: "instance_id",
  tags: strictTags,
  timeouts: TIMEOUTS,
  extra: Outcome,
  attributes: {
    id: identifier("ID of the deploy."),
    instance_id: parentId("The Nginx or Apache instance.", "content belongs to one instance"),
    status: computed(nullableString, "Status of the latest deploy, such as `succeeded`.", { stable: true }),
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
  const target = openTarget(deploy.type, { instance_id }, deployId, writing);
  await api.send({ method: "POST", path: `${target.path}/start`, body: { sha256: digest } }).catch((error: unknown) => {
    if (!factsOf(error).outcomeUnknown) throw error;
    const hasBegun = target.waitFor("the deploy to begin", ({ status }) => status !== NOT_STARTED, briefly());
    return hasBegun.catch(() => Promise.reject(error));
  });
  const found = await target
    .waitFor("the deploy to end", ({ status }) => status === "succeeded" || status === "failed")
    .catch((error: unknown) => {
      throw error instanceof ApiError ? error.with("", { outcomeUnknown: true }) : error;
    });
  if (found.status === "failed") {
    const reason = redact(parsePart(Outcome, found.extra).errorMessage ?? "the platform gave no reason", []);
    throw new ApiError(asSentence(`The deploy ${deployId} failed: ${reason}`));
  }
  return { deploy_id: deployId, source_hash: digest, status: found.status, tags_all: found.tags };
}
