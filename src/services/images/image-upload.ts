// What follows the create's request. The image is in state by then, so any failure leaves it tainted.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, factsOf, interrupted } from "../../api/api-error";
import type { Limit } from "../../api/poll";
import { excerpt } from "../../api/redact";
import { numberOrZero, textOrEmpty } from "../../api/shapes";
import { formFields, formUrl, sizeOfFile, uploadFile } from "../../api/upload";
import { type Created, isRefusal } from "../../engine";
import { sleep } from "../../runtime/abort";
import type { Attributes, ImportOutcome } from "./image-attributes";

type NewImage = Created<Attributes, ImportOutcome>;

const Form = v.object({ url: formUrl, fields: formFields, expiresAt: textOrEmpty, maxBytes: numberOrZero });
const UPLOAD_LIMIT = { ms: 3_600_000, label: "1h, which is as long as an upload form lasts" };

const isSwitchedOff = (error: ApiError) => isRefusal(error, { status: 503, code: "internal_error" });
const isAnotherImporting = (error: unknown) => factsOf(error).details?.cap === "concurrent_imports";

export async function uploadAndImport(created: NewImage): Promise<void> {
  await upload(created);
  const { api, path, limit } = created;
  await created.change({
    what: "the image to be converted",
    send: () => startImport(api, path, limit()),
    hasBegun: (found) => found.status !== "queued" || found.extra.importFailed,
    isDone: ({ status, extra }) => !extra.importFailed && ["active", "killed", "deactivated"].includes(status ?? ""),
    // A failed import goes back to `queued`, so the status alone would be waited on for ever.
    failure: ({ extra }) => extra.importFailed && `The platform could not convert the file. ${explainFailure(extra)}`,
  });
}

async function upload({ api, path, reply, input: { source_file } }: NewImage): Promise<void> {
  // A tenant gets only a few forms an hour, so one is asked for only if the create's reply had none.
  const form =
    reply?.parse(v.object({ upload: v.nullish(Form) })).upload ??
    (await api.send({ method: "POST", path: `${path}/upload`, isFinal: isSwitchedOff })).parse(Form);
  const size = await sizeOfFile(source_file);
  if (form.maxBytes > 0 && size > form.maxBytes) {
    throw new ApiError(
      `The file has ${size} bytes, and the platform takes at most ${form.maxBytes}. A compressed qcow2 may fit.`,
    );
  }
  if (Date.parse(form.expiresAt) <= api.connection.serverTime()) {
    throw new ApiError("The platform's upload form had expired before it could be used. Apply again.");
  }
  const { digest, etag } = await uploadFile(api, { ...form, path: source_file, algorithm: "md5", limit: UPLOAD_LIMIT });
  if (/^[\da-f]{32}$/i.test(etag) && etag.toLowerCase() !== digest) {
    throw new ApiError(
      `The file was damaged on its way: its MD5 is ${digest}, and what arrived has ${etag}. Apply again.`,
    );
  }
}

/** A tenant converts one image at a time, so this waits for its turn. */
async function startImport(api: Api, path: string, limit: Limit): Promise<null> {
  const deadline = performance.now() + limit.ms;
  const isFinal = (error: ApiError) => isSwitchedOff(error) || isAnotherImporting(error);
  for (;;) {
    try {
      await api.send({ method: "POST", path: `${path}/import`, isFinal });
      return null;
    } catch (error) {
      if (!(error instanceof ApiError) || !isAnotherImporting(error)) throw error;
      const pause = 10_000 + Math.random() * 5000;
      if (performance.now() + pause > deadline)
        throw error.with(`Other images were still being converted after ${limit.label}.`);
      await sleep(pause, api.signal).catch(() => Promise.reject(interrupted(false)));
    }
  }
}

const CAUSES = new Map(
  Object.entries({
    declaredFormat: "It is not in the format that disk_format names. `qemu-img info` shows which it is in.",
    nestedFormat: "The disk holds another disk image, and no system. Export it again.",
    unsupportedFeature: "It has a backing file, or is encrypted. Flatten it with `qemu-img convert`.",
    conversionFailed: "It is incomplete or corrupt. Check it with `qemu-img check`, or build it again.",
  }),
);

function explainFailure({ importFailureReason: reason, importFailedStores: stores }: ImportOutcome): string {
  const said = excerpt(reason ?? [stores].flat().join(", "));
  return CAUSES.get(reason ?? "") ?? `Ask Frostmoln's support${said && `, and quote ${JSON.stringify(said)}`}.`;
}
