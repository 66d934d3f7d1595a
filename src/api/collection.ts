import { type Api, cached } from "./api";
import { path } from "./endpoint";
import { idKey, sameId } from "./ids";
import { type ListRoute, listAll, PAGE_SIZE, pages } from "./paging";

/** Fewer refreshes than this are cheaper one by one, whatever the size of the tenant. */
const READS_BEFORE_LISTING = 8;

/** Objects that are listed at a path, and read at that path plus their ID. */
export interface Collection<T> extends ListRoute<T> {
  pathOf(id: string): string;
  find(api: Api, id: string): Promise<T | null>;
  list(api: Api): Promise<readonly T[]>;
  /** Like `find`, but once many are asked for, they are served from the list. */
  refresh(api: Api, id: string): Promise<T | null>;
}

export function collection<T extends { readonly id: string }>(route: ListRoute<T>): Collection<T> {
  const pathOf = (id: string) => route.path + path`/${id}`;
  const find = (api: Api, id: string) => api.find(pathOf(id), route.item);
  return {
    ...route,
    pathOf,
    find,
    list: (api) => listAll(api, route),
    // Absence from a list proves nothing, so a miss is settled by a direct read.
    refresh: async (api, id) =>
      (await cached(api, `refresh ${route.path}`, () => sharedListing(api, route))(id)) ?? find(api, id),
  };
}

/** Each refresh earns one page, so a few objects in a huge tenant never cost a list of them all. */
function sharedListing<T extends { readonly id: string }>(api: Api, route: ListRoute<T>) {
  const source = pages(api, { ...route, query: { ...route.query, limit: String(PAGE_SIZE) } });
  const listed = new Map<string, T>();
  let reads = 0;
  let fetched = 0;
  let pagesInAll = 1;
  let ended = false;
  let fetching: Promise<void> | undefined;

  async function fetchPage(): Promise<void> {
    // The list is only a short cut, so its faults are left for the direct reads to meet.
    const page = (await source.next().catch(() => undefined))?.value;
    for (const item of page?.items ?? []) listed.set(idKey(item.id), item);
    fetched++;
    ended = !page;
    pagesInAll = Math.max(fetched + 1, Math.ceil((page?.total ?? 0) / Math.max(page?.items.length ?? 0, 1)));
    fetching = undefined;
  }

  return async (id: string): Promise<T | undefined> => {
    const key = idKey(id);
    reads++;
    while (!listed.has(key) && !ended && reads > READS_BEFORE_LISTING && reads >= pagesInAll) {
      fetching ??= fetchPage();
      await fetching;
    }
    const found = listed.get(key);
    listed.delete(key);
    return sameId(found?.id, id) ? found : undefined;
  };
}
