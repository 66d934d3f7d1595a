import type { IncomingHttpHeaders, IncomingMessage } from "node:http";

export const MAX_BODY_BYTES = 8 * 2 ** 20;

export const isForm = (headers: IncomingHttpHeaders) =>
  headers["content-type"]?.startsWith("application/x-www-form-urlencoded") ?? false;

/** Undefined if the body is over the limit. */
export async function readBody(incoming: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return size > MAX_BODY_BYTES ? undefined : Buffer.concat(chunks);
}

/** Text that is not JSON comes back as it is, for the route to refuse. */
export function parseJson(text: string): unknown {
  try {
    return text.trim() === "" ? undefined : JSON.parse(text);
  } catch {
    return text;
  }
}
