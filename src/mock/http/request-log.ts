import type { IncomingHttpHeaders } from "node:http";

const MAX_REQUESTS = 200_000;
const MAX_BYTES = 128 * 2 ** 20;

export interface LoggedRequest {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  /** Parsed JSON or form fields; the text itself if it is neither. */
  body?: unknown;
  /** Null until it is answered, and for good after a reset or a hang. */
  status: number | null;
  time: number;
  faults?: string[];
}

export function createRequestLog() {
  let entries: { request: LoggedRequest; size: number }[] = [];
  let bytes = 0;
  let dropped = 0;
  return {
    add(request: LoggedRequest, size: number): void {
      entries.push({ request, size });
      bytes += size;
      if (entries.length <= MAX_REQUESTS && bytes <= MAX_BYTES) return;
      for (const old of entries.splice(0, Math.ceil(entries.length / 2))) {
        bytes -= old.size;
        dropped++;
      }
    },
    list: () => entries.map(({ request }) => request),
    dropped: () => dropped,
    clear(): void {
      entries = [];
      bytes = 0;
      dropped = 0;
    },
  };
}
