// Sends a local file to object storage, with a form that the API has signed.
import { createHash, type Hash, randomUUID } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { access, type FileHandle, open, stat } from "node:fs/promises";
import { basename } from "node:path";
import * as v from "valibot";
import { abandonOnAbort, sleep, withTimeout } from "../runtime/abort";
import { messageOf } from "../runtime/errors";
import type { Api } from "./api";
import { ApiError, factsOf, interrupted } from "./api-error";
import type { Limit } from "./poll";
import { asSentence, redact } from "./redact";

const CHUNK_BYTES = 2 ** 20;
const TRIES = 3;
const PAUSE_MS = 2000;
/** Enough of a refusal for its code and its message. */
const ANSWER_BYTES = 4096;

export const formUrl = v.pipe(v.string(), v.regex(/^https?:\/\//i), v.url());
/** They are signed, so they are not normalised like other text. */
export const formFields = v.nullish(v.record(v.string(), v.string()), {});

export interface Upload {
  readonly url: string;
  /** A credential: it goes to `url` and nowhere else. */
  readonly fields: { readonly [name: string]: string };
  readonly path: string;
  readonly algorithm: "md5" | "sha256";
  readonly limit: Limit;
}

export interface Uploaded {
  /** Of the bytes that were sent, in hex. */
  readonly digest: string;
  readonly etag: string;
}

/** Throws unless it is a regular file that can be read. A pipe has no length, and opening one may never end. */
export async function sizeOfFile(path: string): Promise<number> {
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? "it is a directory" : "it is not a regular file");
    await access(path, constants.R_OK);
    return stats.size;
  } catch (error) {
    throw unreadable(path, error);
  }
}

const unreadable = (path: string, error: unknown) =>
  new ApiError(`Cannot read ${JSON.stringify(path)}: ${messageOf(error).replace(/^E\w+: ([^,]+),.*/s, "$1")}.`);

export async function digestOfFile(path: string, algorithm: Upload["algorithm"], signal: AbortSignal): Promise<string> {
  const hash = createHash(algorithm);
  await withFile(path, async (file, stats) => {
    for await (const _ of contentOf(path, file, stats, hash)) if (signal.aborted) throw interrupted(false);
  });
  return hash.digest("hex");
}

/** A form names one object, so an upload that breaks off is simply sent again. */
export function uploadFile(api: Api, upload: Upload): Promise<Uploaded> {
  const { path, limit } = upload;
  const stopped = () =>
    api.signal.aborted
      ? interrupted(true).with("The upload was not finished.")
      : new ApiError(`Timed out after ${limit.label}. The upload was not finished.`, { timedOut: true });
  return withTimeout(api.signal, limit.ms, async (signal) => {
    for (let tries = 1; ; tries++) {
      try {
        const posting = withFile(path, (file, stats) => post(api, upload, file, stats, signal));
        return await abandonOnAbort(signal, posting, stopped);
      } catch (error) {
        if (signal.aborted) throw stopped();
        if (!factsOf(error).retryable || tries === TRIES) throw error;
        await sleep(PAUSE_MS * tries, signal).catch(() => Promise.reject(stopped()));
      }
    }
  });
}

async function withFile<T>(path: string, use: (file: FileHandle, stats: Stats) => Promise<T>): Promise<T> {
  await sizeOfFile(path);
  const file = await open(path).catch((error: unknown) => Promise.reject(unreadable(path, error)));
  try {
    return await use(file, await file.stat());
  } finally {
    await file.close();
  }
}

/** Exactly the bytes that the file had when it was opened, or else an error before their end. */
async function* contentOf(path: string, file: FileHandle, { size, mtimeMs }: Stats, hash: Hash) {
  let position = 0;
  while (position < size) {
    const buffer = Buffer.allocUnsafeSlow(Math.min(CHUNK_BYTES, size - position));
    const { bytesRead } = await file
      .read({ buffer, position })
      .catch((error) => Promise.reject(unreadable(path, error)));
    if (bytesRead === 0) break;
    position += bytesRead;
    const chunk = buffer.subarray(0, bytesRead);
    hash.update(chunk);
    yield chunk;
  }
  const now = await file.stat();
  if (position === size && now.size === size && now.mtimeMs === mtimeMs) return;
  throw new ApiError(`${JSON.stringify(path)} changed while it was being read. Apply again once it is complete.`);
}

/** A name as it may stand between quotes in a part's header. */
const headerText = (name: string) => name.replaceAll(/["\\\r\n]/g, encodeURIComponent);

async function post(api: Api, upload: Upload, file: FileHandle, stats: Stats, signal: AbortSignal): Promise<Uploaded> {
  const { fields, path } = upload;
  const url = new URL(upload.url);
  const boundary = randomUUID();
  const part = (name: string) => `--${boundary}\r\nContent-Disposition: form-data; name="${headerText(name)}"`;
  const head = Buffer.from(
    Object.entries(fields)
      .map(([name, value]) => `${part(name)}\r\n\r\n${value}\r\n`)
      .join("") +
      `${part("file")}; filename="${headerText(basename(path))}"\r\nContent-Type: application/octet-stream\r\n\r\n`,
  );
  const tail = Buffer.from(`\r\n--${boundary}--\r\n`);
  const hash = createHash(upload.algorithm);
  async function* body() {
    yield head;
    yield* contentOf(path, file, stats, hash);
    yield tail;
  }
  const headers = {
    accept: "*/*",
    "content-type": `multipart/form-data; boundary=${boundary}`,
    "content-length": String(head.length + stats.size + tail.length),
  };

  const secrets = [...Object.values(fields), ...url.searchParams.values()];
  const answer = await api.connection
    .openUnsigned({ method: "POST", url, headers, body: body(), signal })
    .catch((error) => {
      if (error instanceof ApiError) throw error;
      const cause = asSentence(redact(messageOf(error), secrets));
      throw new ApiError(`The upload to ${url.origin} failed: ${cause} Check the network and any proxy.`, {
        retryable: true,
      });
    });
  const status = answer.statusCode;
  const said = await startOf(answer.body);
  if (status < 300) return { digest: hash.digest("hex"), etag: String(answer.headers.etag ?? "").replaceAll('"', "") };
  if (status < 400) {
    throw new ApiError(
      `${url.origin} answered the upload with a redirect, which was not followed: the file goes only where the platform said. Check any proxy, or tell Frostmoln's support.`,
    );
  }
  const cause = redact(said.replaceAll(/<[^<>]*>/g, " "), secrets);
  throw new ApiError(asSentence(`${url.origin} refused the upload with HTTP ${status}${cause && `: ${cause}`}`), {
    retryable: status >= 500,
  });
}

/** The status has decided by now, so a body that breaks off changes nothing. */
async function startOf(body: AsyncIterable<Buffer>): Promise<string> {
  let text = "";
  try {
    for await (const chunk of body) {
      text += chunk.toString();
      if (text.length >= ANSWER_BYTES) break;
    }
  } catch {}
  return text;
}
