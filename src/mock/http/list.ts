import { invalid } from "../platform/refusal";
import { json, type Reply } from "../platform/reply";
import type { Call, Wire } from "./call";

export interface ListOptions {
  /** The reply's field for the rows. */
  key: string;
  /**
   * - "marker", the default: `?marker=&limit=` and `nextMarker`, but only while the `pageSize` setting is on.
   * - "cursor": `?cursor=&limit=` and `nextCursor`.
   * - "offset": `?offset=&limit=`. A short page ends the list, so `pageSize` never cuts a page below a given limit.
   * - "page": `?page=&pageSize=`, counted from 1, and both come back in the reply.
   */
  paging?: "marker" | "cursor" | "offset" | "page" | "none";
  /** Rows in a page when the request names no limit. The default is 50. */
  defaultLimit?: number;
  /** The reply's field for the number of rows in all pages. The default is "totalCount", and null leaves it out. */
  totalKey?: string | null;
  /** More fields for the reply. */
  extra?(call: Call): object;
}

interface Page {
  start: number;
  end: number;
  fields?: object;
}

// Markers hold characters that a client has to escape, and survive the deletion of the row that they follow.
const markerAfter = (position: number) => `after+${position}/=`;

function numberIn({ query }: Call, name: string, min: number): number | undefined {
  const text = query[name];
  if (text === undefined) return undefined;
  if (!/^(0|[1-9]\d*)$/.test(text) || Number(text) < min) throw invalid(name, `must be a whole number from ${min}`);
  return Number(text);
}

function pageAfterMarker(call: Call, rows: object[], name: string, replyField: string, limit: number): Page {
  const marker = call.query[name];
  const after = marker ? Number(/^after\+(\d+)\/=$/.exec(marker)?.[1]) : 0;
  if (Number.isNaN(after)) throw invalid(name, `is not a ${name} that this list gave`);
  const positions = rows.map((row, index) => ("position" in row ? Number(row.position) : index + 1));
  const start = positions.findLastIndex((position) => position <= after) + 1;
  const end = start + limit;
  return { start, end, fields: end < rows.length ? { [replyField]: markerAfter(positions[end - 1] ?? 0) } : {} };
}

function choosePage(call: Call, rows: object[], { paging = "marker", defaultLimit = 50 }: ListOptions): Page {
  const cap = call.cloud.settings.pageSize ?? Infinity;
  if (paging === "none" || (paging === "marker" && cap === Infinity)) return { start: 0, end: rows.length };
  const limit = numberIn(call, paging === "page" ? "pageSize" : "limit", 1);
  const size = Math.min(limit ?? defaultLimit, cap);
  switch (paging) {
    case "marker":
      return pageAfterMarker(call, rows, "marker", "nextMarker", Math.min(limit ?? Infinity, cap));
    case "cursor":
      return pageAfterMarker(call, rows, "cursor", "nextCursor", size);
    case "offset": {
      const start = numberIn(call, "offset", 0) ?? 0;
      return { start, end: start + (limit ?? size) };
    }
    case "page": {
      const page = numberIn(call, "page", 1) ?? 1;
      return { start: (page - 1) * size, end: page * size, fields: { page, pageSize: size } };
    }
  }
}

function withFault(call: Call, page: Page, { paging }: ListOptions): Page {
  const fault = call.listFault();
  if (!fault) return page;
  if (fault.kind === "cutList") {
    const end = Math.min(page.end, page.start + fault.rows);
    return { start: page.start, end, fields: paging === "page" ? page.fields : {} };
  }
  const [name, replyField] = paging === "cursor" ? ["cursor", "nextCursor"] : ["marker", "nextMarker"];
  return { ...page, fields: { ...page.fields, [replyField]: call.query[name] || markerAfter(0) } };
}

export function list<T extends object>(call: Call, rows: T[], wire: Wire<T>, options: ListOptions): Reply {
  const { key, totalKey = "totalCount" } = options;
  const { start, end, fields } = withFault(call, choosePage(call, rows, options), options);
  const shown = rows.slice(start, end).map((row) => wire(row, call.spell, call.tenant));
  const total = totalKey === null ? {} : { [totalKey]: rows.length };
  return { ...json({ [key]: shown, ...total, ...fields, ...options.extra?.(call) }), isList: true };
}
