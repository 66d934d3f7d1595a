import type { Api } from "./api";
import { idKey, sameId } from "./ids";
import { type ListRoute, PAGE_SIZE, pages } from "./paging";

/**
 * Serves many refreshes from one list. The list is only fetched once there are at least as many refreshes as it has
 * pages, so a few objects in a huge tenant never cost all of it. Undefined means that the object must be read by itself,
 * as the first `directReads` always are.
 */
export function sharedListing<T extends { readonly id: string }>(api: Api, route: ListRoute<T>, directReads: number) {
  const source = pages(api, { ...route, query: { ...route.query, limit: String(PAGE_SIZE) } });
  const listed = new Map<string, T>();
  let reads = 0;
  let fetched = 0;
  let rowsRead = 0;
  let pagesInAll = 1;
  let ended = false;
  let fetching: Promise<void> | undefined;

  async function fetchPage(): Promise<void> {
    // The list is only a short cut, so its faults are left for the direct reads to meet.
    const page = (await source.next().catch(() => undefined))?.value;
    for (const item of page?.items ?? []) listed.set(idKey(item.id), item);
    fetched++;
    rowsRead += page?.items.length ?? 0;
    ended = !page || rowsRead >= (page.total ?? Infinity);
    // A paused generator would keep its whole reply in memory for the rest of the run.
    if (ended) await source.return();
    pagesInAll = Math.max(fetched + 1, Math.ceil((page?.total ?? 0) / Math.max(page?.items.length ?? 0, 1)));
    fetching = undefined;
  }

  return async (id: string): Promise<T | undefined> => {
    const key = idKey(id);
    reads++;
    while (!listed.has(key) && !ended && reads > directReads && reads >= pagesInAll) {
      fetching ??= fetchPage();
      await fetching;
    }
    const found = listed.get(key);
    listed.delete(key);
    return sameId(found?.id, id) ? found : undefined;
  };
}
