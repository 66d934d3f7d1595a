import * as v from "valibot";
import { requiredText } from "./refusal";
import { requestPattern } from "./request-pattern";

export const droppedKeys = v.array(v.union([requiredText, v.strictObject({ key: requiredText, ...requestPattern })]));

/** A copy without the field at that path. A list on the way loses the field in each item. */
export function without(value: unknown, path: string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, path));
  if (typeof value !== "object" || value === null) return value;
  const [name, ...rest] = path;
  const kept = Object.entries(value).filter(([key]) => key !== name || rest.length > 0);
  return Object.fromEntries(kept.map(([key, item]) => [key, key === name ? without(item, rest) : item]));
}

/** The body as a platform that does not know those keys reads it. The request log keeps what was sent. */
export function bodyWithout(
  dropped: v.InferOutput<typeof droppedKeys>,
  request: { method: string; path: string; body?: unknown },
): unknown {
  let body: unknown = request.body ?? {};
  for (const entry of dropped) {
    const { key, method = request.method, path = "" } = typeof entry === "string" ? { key: entry } : entry;
    if (method === request.method && new RegExp(path).test(request.path)) body = without(body, key.split("."));
  }
  return body;
}
