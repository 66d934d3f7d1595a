import { without } from "../platform/dropped-keys";
import type { ReplyFault } from "../platform/faults";
import { nested, Refusal } from "../platform/refusal";
import { json, type Reply } from "../platform/reply";

function respond(status: number, body: Reply["body"], headers: Reply["headers"]): Reply {
  return { status, headers, body: [204, 205, 304].includes(status) ? "" : body };
}

const JSON_TYPE = { "content-type": "application/json" };

function chosenReply({ status, body, headers }: Extract<ReplyFault, { kind: "status" }>): Reply {
  const isText = typeof body === "string";
  const text = isText
    ? body
    : JSON.stringify(body === undefined ? { code: "INJECTED", message: "injected fault" } : body);
  const given = Object.fromEntries(new Headers(headers));
  return respond(status, text, { ...(isText ? { "content-type": "text/plain" } : JSON_TYPE), ...given });
}

function rateLimit({ shape, retryAfter, cap }: Extract<ReplyFault, { kind: "rateLimit" }>): Reply {
  const hint = retryAfter ?? undefined;
  if (shape === "service" || cap !== undefined) {
    const details = { cap, limit: 10, used: 10, retryAfterSeconds: hint };
    const message = cap === undefined ? "too many requests" : `the ${cap} cap is used up`;
    return new Refusal(429, "rate_limited", message, { siblings: { details } }).toReply();
  }
  const inHeader = shape === "header" && hint !== undefined;
  return json(
    { error: "rate limit exceeded", message: "too many requests", retry_after: inHeader ? undefined : hint },
    429,
    inHeader ? { "retry-after": String(Math.ceil(hint)) } : {},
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

/** Only a JSON object that reports success is changed. */
export function editedReply(reply: Reply, { drop, rename, set }: Extract<ReplyFault, { kind: "editReply" }>): Reply {
  if (reply.status >= 300 || typeof reply.body !== "string" || !reply.body.startsWith("{")) return reply;
  const kept = drop.reduce((body, key) => without(body, key.split(".")), JSON.parse(reply.body));
  const newNames = new Map(Object.entries(rename));
  const fields = Object.entries(kept).map(([key, value]) => [newNames.get(key) ?? key, value]);
  return { ...reply, body: JSON.stringify({ ...Object.fromEntries(fields), ...set }) };
}

export function faultyReply(fault: Exclude<ReplyFault, { kind: "delay" | "editReply" }>): Reply | "reset" | "hang" {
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
      return nested(404, fault.code, "no route matches this path").toReply();
    case "redirect":
      return respond(fault.status, "", { location: fault.url });
    case "reset":
    case "hang":
      return fault.kind;
  }
}
