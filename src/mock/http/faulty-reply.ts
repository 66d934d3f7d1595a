import type { ReplyFault } from "../platform/faults";
import { nested, Refusal } from "../platform/refusal";

function respond(status: number, body: ConstructorParameters<typeof Response>[0], headers: Record<string, string>) {
  return new Response([204, 205, 304].includes(status) ? null : body, { status, headers });
}

const JSON_TYPE = { "content-type": "application/json" };

function chosenReply({ status, body, headers }: Extract<ReplyFault, { kind: "status" }>): Response {
  const isText = typeof body === "string";
  const text = isText
    ? body
    : JSON.stringify(body === undefined ? { code: "INJECTED", message: "injected fault" } : body);
  const response = respond(status, text, isText ? { "content-type": "text/plain" } : JSON_TYPE);
  for (const [name, value] of Object.entries(headers)) response.headers.set(name, value);
  return response;
}

function rateLimit({ shape, retryAfter, cap }: Extract<ReplyFault, { kind: "rateLimit" }>): Response {
  const hint = retryAfter ?? undefined;
  if (shape === "service" || cap !== undefined) {
    const details = { cap, limit: 10, used: 10, retryAfterSeconds: hint };
    const message = cap === undefined ? "too many requests" : `the ${cap} cap is used up`;
    return new Refusal(429, "rate_limited", message, { siblings: { details } }).toResponse();
  }
  const inHeader = shape === "header" && hint !== undefined;
  return Response.json(
    { error: "rate limit exceeded", message: "too many requests", retry_after: inHeader ? undefined : hint },
    { status: 429, headers: inHeader ? { "Retry-After": String(Math.ceil(hint)) } : {} },
  );
}

/** Valid JSON of about that size, made only as fast as the client reads it. */
function padding(bytes: number): ReadableStream<Uint8Array> {
  const chunk = Buffer.alloc(65_536, "x");
  let left = bytes;
  return new ReadableStream({
    start: (controller) => controller.enqueue(Buffer.from('{"padding":"')),
    pull(controller) {
      controller.enqueue(chunk.subarray(0, left));
      left -= chunk.length;
      if (left > 0) return;
      controller.enqueue(Buffer.from('"}'));
      controller.close();
    },
  });
}

export function faultyReply(fault: Exclude<ReplyFault, { kind: "delay" }>): Response | "reset" | "hang" {
  switch (fault.kind) {
    case "status":
      return chosenReply(fault);
    case "rateLimit":
      return rateLimit(fault);
    case "html":
      return respond(fault.status, `<html><body><h1>Error ${fault.status}</h1></body></html>\n`, {
        "content-type": "text/html",
      });
    case "oversized":
      return respond(fault.status, padding(fault.bytes), JSON_TYPE);
    case "oddDetails": {
      const verdict = { code: "VALIDATION_ERROR", message: "injected fault", details: fault.details };
      return respond(fault.status, JSON.stringify(fault.nested ? { error: verdict } : verdict), JSON_TYPE);
    }
    case "routing404":
      return nested(404, fault.code, "no route matches this path").toResponse();
    case "redirect":
      return respond(fault.status, null, { location: fault.url });
    case "reset":
    case "hang":
      return fault.kind;
  }
}
