import * as v from "valibot";
import { type Api, cached } from "./api";
import { ApiError } from "./api-error";
import type { Query } from "./endpoint";
import { many, type Shape, textOrNull } from "./shapes";

export const PAGE_SIZE = 100;
/** A million objects: past this, the server is inventing markers. */
const MAX_PAGES = 10_000;

export interface ListRoute<T> {
  readonly path: string;
  /** The field that holds the items. */
  readonly key: string;
  readonly item: Shape<T>;
  readonly query?: Query;
}

export interface Page<T> {
  readonly items: readonly T[];
  readonly total: number | undefined;
}

export async function* pages<T>(api: Api, { path, key, item, query }: ListRoute<T>): AsyncGenerator<Page<T>, void> {
  const shape = v.intersect([
    v.object({ nextMarker: textOrNull, totalCount: v.nullish(v.number()) }),
    v.pipe(
      v.object({ [key]: many(item) }),
      v.transform((page) => ({ items: page[key] ?? [] })),
    ),
  ]);
  const seen = new Set<string>();
  let next: Query = {};
  for (;;) {
    const { items, totalCount, nextMarker } = await api.get(path, shape, { ...query, ...next });
    yield { items, total: totalCount ?? undefined };
    if (nextMarker === null) return;
    if (seen.has(nextMarker) || seen.size >= MAX_PAGES) {
      throw new ApiError(
        `The list at ${path} never ends: its page marker loops. Try again, or tell Frostmoln's support.`,
      );
    }
    seen.add(nextMarker);
    next = { marker: nextMarker, limit: String(PAGE_SIZE) };
  }
}

export async function listAll<T>(api: Api, route: ListRoute<T>): Promise<T[]> {
  const all: (readonly T[])[] = [];
  for await (const { items } of pages(api, route)) all.push(items);
  return all.flat();
}

/** For look-ups: however many data sources ask, the list is fetched once until the next write. */
export const listOnce = <T>(api: Api, route: ListRoute<T>): Promise<readonly T[]> =>
  cached(api, `list ${route.path} ${JSON.stringify(route.query)}`, () => listAll(api, route));
