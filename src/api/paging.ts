import * as v from "valibot";
import { type Api, cached, type Request } from "./api";
import { ApiError } from "./api-error";
import { MAX_BODY_MIB } from "./body-reader";
import type { Query } from "./endpoint";
import { many, parsePart, type Shape, textOrNull } from "./shapes";

export const PAGE_SIZE = 100;
/** Past any of these, the server is taken to be inventing pages. A whole list may be as large as one answer. */
const LIMITS = { pages: 10_000, rows: 50_000, MiB: MAX_BODY_MIB };

/**
 * - `marker` and `cursor`: each page names the next. This also serves a list that comes whole.
 * - `offset` and `page`: we count, and a short page is the last.
 */
export type Paging = "marker" | "cursor" | "offset" | "page";

export interface ListRoute<T> extends Pick<Request, "path" | "query" | "isFinal"> {
  /** The field that holds the items. Left out, it is the reply's only array. */
  readonly key?: string;
  readonly item: Shape<T>;
  /** For telling these items, should they come under another key, from those of another list in the reply. */
  looksLikeRow?(item: T): boolean;
  /** By default, `marker`. */
  readonly paging?: Paging;
}

export interface Page<T> {
  readonly items: readonly T[];
  readonly total: number | undefined;
}

const count = v.nullish(v.number());
const Envelope = v.looseObject({
  nextMarker: textOrNull,
  nextCursor: textOrNull,
  hasMore: v.nullish(v.boolean()),
  totalCount: count,
  total: count,
  page: count,
  pageSize: count,
});
type Envelope = v.InferOutput<typeof Envelope>;

interface Progress {
  readonly pagesRead: number;
  readonly rowsRead: number;
  readonly rowsOnPage: number;
  readonly total: number | undefined;
}

const limit = String(PAGE_SIZE);

function followPointer({ nextMarker, nextCursor }: Envelope): Query | undefined {
  if (nextMarker !== null) return { marker: nextMarker, limit };
  return nextCursor === null ? undefined : { cursor: nextCursor, limit };
}

const PAGERS: Record<Paging, { first: Query; next(reply: Envelope, progress: Progress): Query | undefined }> = {
  marker: { first: {}, next: followPointer },
  cursor: { first: { limit }, next: followPointer },
  offset: {
    first: { limit },
    next(reply, { rowsRead, rowsOnPage, total }) {
      // The server may cap a page below our limit, so a total counts for more than a page's length.
      const hasMore = total === undefined ? rowsOnPage === PAGE_SIZE : rowsOnPage > 0 && rowsRead < total;
      return hasMore || (reply.hasMore && rowsOnPage > 0) ? { limit, offset: String(rowsRead) } : undefined;
    },
  },
  page: {
    first: { page: "1", pageSize: limit },
    next({ page, pageSize }, { pagesRead, rowsOnPage }) {
      if (page !== pagesRead) throw new ApiError(`Asked for page ${pagesRead} of a list, the platform sent another.`);
      const isFull = rowsOnPage > 0 && rowsOnPage >= (pageSize ?? PAGE_SIZE);
      return isFull ? { page: String(pagesRead + 1), pageSize: limit } : undefined;
    },
  },
};

function rowsOf(
  reply: Envelope,
  { path, key, item, looksLikeRow }: ListRoute<unknown>,
): [field: string, rows: unknown] {
  if (key !== undefined) {
    // An empty list may be left out. So a missing key only means no rows if they are nowhere else.
    const holdsRows = (value: unknown) => {
      const first = v.safeParse(item, Array.isArray(value) ? value[0] : undefined);
      return first.success && (looksLikeRow?.(first.output) ?? true);
    };
    const other = reply[key] == null && Object.keys(reply).find((field) => holdsRows(reply[field]));
    if (!other) return [key, reply[key]];
    const message = `The answer from ${path} has its rows under ${other} and not ${key}, so it does not show what exists.`;
    throw new ApiError(message, { unreadableField: key });
  }
  const [only, ...others] = Object.entries(reply).filter(([, value]) => Array.isArray(value));
  if (only && others.length === 0) return only;
  if ((reply.totalCount ?? reply.total) === 0) return ["items", []];
  throw new ApiError(`The answer from ${path} is not one list, so it does not show what exists.`);
}

function refusePast(unit: keyof typeof LIMITS, amount: number, path: string): void {
  if (amount > LIMITS[unit]) {
    throw new ApiError(
      `The list at ${path} is longer than the limit of ${LIMITS[unit].toLocaleString("en")} ${unit}, and may never end. Name the object by its ID, or tell Frostmoln's support.`,
    );
  }
}

/** Throws at the end if the list was cut short, since that shows neither an absence nor that a name is unique. */
export async function* pages<T>(api: Api, route: ListRoute<T>): AsyncGenerator<Page<T>, void> {
  const { path, query, isFinal, paging = "marker" } = route;
  const asked = new Set<string>();
  let next: Query | undefined = PAGERS[paging].first;
  let rowsRead = 0;
  let sizeRead = 0;
  let leastTotal: number | undefined;
  let previousFirstRow: string | undefined;
  while (next) {
    if (asked.has(JSON.stringify(next))) {
      throw new ApiError(
        `The list at ${path} never ends: its page marker loops. Try again, or tell Frostmoln's support.`,
      );
    }
    asked.add(JSON.stringify(next));
    refusePast("pages", asked.size, path);
    const answer = await api.send({ method: "GET", path, query: { ...query, ...next }, isFinal });
    sizeRead += answer.size;
    refusePast("MiB", sizeRead / 2 ** 20, path);
    const reply: Envelope = answer.parse(Envelope);
    const [field, rows] = rowsOf(reply, route);
    refusePast("rows", rowsRead + (Array.isArray(rows) ? rows.length : 0), path);
    const items = parsePart(v.object({ [field]: many(route.item) }), { [field]: rows })[field] ?? [];

    // A server that ignores the offset sends its first page again.
    const firstRow = paging === "offset" && Array.isArray(rows) ? JSON.stringify(rows[0]) : undefined;
    if (firstRow !== undefined && firstRow === previousFirstRow) break;
    previousFirstRow = firstRow;

    const total = reply.totalCount ?? reply.total ?? undefined;
    // Objects come and go between pages, so only the least total must have been reached.
    if (total !== undefined) leastTotal = Math.min(total, leastTotal ?? total);
    rowsRead += items.length;
    yield { items, total };
    next = PAGERS[paging].next(reply, { pagesRead: asked.size, rowsRead, rowsOnPage: items.length, total });
    if (!next && reply.hasMore) {
      throw new ApiError(
        `The list at ${path} is incomplete: it says that there is more, and names no next page. Try again.`,
      );
    }
  }
  if (rowsRead < (leastTotal ?? 0)) {
    throw new ApiError(
      `The list at ${path} is incomplete: it has ${rowsRead} of ${leastTotal} objects, and names no next page. Try again, or name the object by its ID.`,
    );
  }
}

export async function listAll<T>(api: Api, route: ListRoute<T>): Promise<T[]> {
  const all: (readonly T[])[] = [];
  for await (const { items } of pages(api, route)) all.push(items);
  return all.flat();
}

/** However many callers ask, the list is fetched once until the next write. */
export function listOnce<T>(api: Api, route: ListRoute<T>): Promise<readonly T[]> {
  const key = `list ${route.path} ${JSON.stringify(route.query)}`;
  const byShape = cached(api, key, () => new Map<Shape<T>, Promise<T[]>>());
  const list = byShape.get(route.item) ?? listAll(api, route);
  byShape.set(route.item, list);
  return list;
}
