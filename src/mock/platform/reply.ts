export interface Reply {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** Only the event stream and an `oversized` fault give a stream. */
  body: string | ReadableStream<Uint8Array>;
  /** Set on a list, so that `listLag` can tell it from other reads. */
  isList?: boolean;
}

export function json(body: unknown, status = 200, headers: Record<string, string> = {}): Reply {
  return { status, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(body) };
}

export const noContent = (): Reply => ({ status: 204, headers: {}, body: "" });
