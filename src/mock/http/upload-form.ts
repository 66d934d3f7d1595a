import { createHash } from "node:crypto";
import { finished } from "node:stream/promises";
import { beforeChange } from "../platform/lag";
import { newUuid } from "../platform/random";
import { Refusal } from "../platform/refusal";
import { type Tenant, timestamp } from "../platform/tenant";
import type { Upload } from "./uploads";

/** What object storage demands of one multipart POST. */
export interface SignedForm {
  fields: Record<string, string>;
  expiresAt: string;
  /** 0 means no limit. */
  maxBytes: number;
}

/** All that is kept of a file. */
export interface Received {
  size: number;
  /** Its first four bytes, in hex. */
  magic: string;
  digest?: string;
}

export const signedForm = ({ settings }: Tenant, key: string, lifetime: number, maxBytes = 0): SignedForm => ({
  fields: { key, policy: btoa(JSON.stringify({ key })), "x-amz-signature": `mock-signature-${newUuid(settings)}` },
  expiresAt: timestamp(settings, Date.now() + lifetime),
  maxBytes,
});

const denied = (message: string) => new Refusal(403, "AccessDenied", message);
const malformed = (message: string) => new Refusal(400, "MalformedPOSTRequest", message);

async function readParts({ request, body }: Upload, algorithm?: string) {
  const parts: { name: string; value?: string }[] = [];
  const hash = algorithm ? createHash(algorithm) : undefined;
  const magic = Buffer.alloc(4);
  let size = 0;
  const { Busboy } = await import("@fastify/busboy");
  const parser = new Busboy({
    headers: { "content-type": request.headers["content-type"] ?? "" },
    limits: { parts: 100 },
  });
  parser.on("field", (name, value) => parts.push({ name, value }));
  parser.on("file", (name, file) => {
    parts.push({ name });
    file.on("error", (error) => parser.destroy(error));
    file.on("data", (chunk: Buffer) => {
      if (size < magic.length) chunk.copy(magic, size);
      size += chunk.length;
      hash?.update(chunk);
    });
  });
  // With pipeline, a malformed body would cost the connection that the refusal has to go out on.
  await Promise.all([finished(body), finished(body.pipe(parser))]);
  return { parts, file: { size, magic: magic.toString("hex"), digest: hash?.digest("hex") } };
}

/** Reads the upload as it arrives, and refuses what object storage would. Without `algorithm` nothing is hashed. */
export async function receiveFile(upload: Upload, form?: SignedForm, algorithm?: "md5" | "sha256"): Promise<Received> {
  const { tenant, request } = upload;
  const { headers } = request;
  if (!form) throw denied("no form was issued for this address");
  if (!headers["content-length"]) throw new Refusal(411, "MissingContentLength", "a chunked body is not taken");
  if (headers.authorization || headers["x-api-key"]) throw malformed("a form must come with no other credential");
  if (timestamp(tenant.settings) >= form.expiresAt) throw denied("the form has expired");
  const { parts, file } = await readParts(upload, algorithm).catch((error: Error) => {
    throw malformed(error.message);
  });
  const last = parts.pop();
  if (last?.name !== "file" || last.value !== undefined) throw malformed("the part named file must come last");
  for (const [name, value] of Object.entries(form.fields)) {
    if (parts.find((part) => part.name === name)?.value !== value)
      throw denied(`the field ${name} is missing or wrong`);
  }
  if (parts.length > Object.keys(form.fields).length) throw denied("the body has a field that the form lacks");
  if (form.maxBytes > 0 && file.size > form.maxBytes) {
    throw new Refusal(400, "EntityTooLarge", `the file is over ${form.maxBytes} bytes`);
  }
  beforeChange(tenant);
  return file;
}
