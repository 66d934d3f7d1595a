import { type Api, readTwice } from "../../api/api";
import { nullIfGone } from "../../api/api-error";
import { idKey } from "../../api/ids";
import { pages } from "../../api/paging";
import type { Values } from "../../framework";
import type { AnyObject, ObjectType } from "../declare/object-type";
import { type PlatformProvider, perRun } from "../provider/platform";
import { sharedFetch } from "../read/shared-fetch";
import { listScope, openStore } from "../read/store";

/** A create of this run that has no ID, and may yet have made something. */
export interface OpenCreate {
  readonly wanted: Values;
  couldOwn(found: AnyObject): boolean;
  /** Resolves once the platform has said all that it will about this create. */
  readonly answered: Promise<void>;
}

/** The objects that were there before a create, and when that was read. */
export interface Snapshot {
  readonly objects: ReadonlyMap<string, AnyObject>;
  readonly takenAt: number;
  /** False for a list without a total, which could be cut short unnoticed. */
  readonly isSurelyWhole: boolean;
}

/** What one run knows about the siblings of a create: the objects among which its own would be. */
export interface CreateTracker {
  /** Made by this run, by `idKey`. */
  readonly claimed: Set<string>;
  /** Deleted by this run, though a list may still show them. */
  readonly deleted: Set<string>;
  readonly openCreates: Set<OpenCreate>;
  /** What each failed create of this run was building. A list that lags may still show it, as unfinished. */
  readonly failedCreates: Set<(found: AnyObject) => boolean>;
  readonly canList: boolean;
  /** A list that was asked for after this call. Callers at about the same time share it. */
  list(api: Api, like?: Values): Promise<readonly AnyObject[]>;
  /** Taken once for the run, unless `fresh`. Null if the list cannot be read. */
  snapshot(api: Api, fresh: boolean): Promise<Snapshot | null>;
}

const trackersOf = perRun(() => new Map<string, CreateTracker>());

export function trackerFor(
  type: ObjectType,
  known: Values,
  { provider }: { provider: PlatformProvider },
): CreateTracker {
  const trackers = trackersOf(provider);
  const name = openStore(type, known).name;
  const tracker = trackers.get(name) ?? openTracker(type, known);
  trackers.set(name, tracker);
  return tracker;
}

export function noteDeleted(
  type: ObjectType,
  known: Values,
  id: string,
  context: { provider: PlatformProvider },
): void {
  const { claimed, deleted } = trackerFor(type, known, context);
  claimed.delete(idKey(id));
  deleted.add(idKey(id));
}

/** Whether this run has made an object under a key since it deleted the one before. */
export const isMadeAgain = (type: ObjectType, known: Values, id: string, context: { provider: PlatformProvider }) =>
  trackerFor(type, known, context).claimed.has(idKey(id));

/** After a fetch, the next one waits twice as long as it took. A large tenant is thus listed seldom. */
const restAfter = (tookMs: number) => Math.min(tookMs * 2, 5000);

function openTracker(type: ObjectType, known: Values): CreateTracker {
  const store = openStore(type, known);
  const lists = new Map<string, (api: Api) => Promise<readonly AnyObject[]>>();
  let latest: Promise<Snapshot | null> | undefined;

  const list: CreateTracker["list"] = async (api, like) => {
    const query = JSON.stringify(store.listRoute(like).query);
    async function fetch(asking: Api) {
      if (listScope(type).length === 0) return store.list(asking, like);
      // A parent that is gone has no children.
      return (await readTwice(() => store.list(asking, like).catch(nullIfGone))) ?? [];
    }
    const shared = lists.get(query) ?? sharedFetch(fetch, restAfter);
    lists.set(query, shared);
    return shared(api);
  };

  async function takeSnapshot(api: Api): Promise<Snapshot | null> {
    const takenAt = performance.now();
    try {
      const objects = new Map<string, AnyObject>();
      let isSurelyWhole = true;
      for await (const { items, total } of pages(api, store.listRoute())) {
        for (const found of store.present(items)) objects.set(idKey(found.id), found);
        isSurelyWhole &&= total !== undefined;
      }
      return { objects, takenAt, isSurelyWhole };
    } catch {
      latest = undefined;
      return null;
    }
  }

  const freshSnapshot = sharedFetch(takeSnapshot, restAfter);
  const { canList } = store;
  return {
    claimed: new Set(),
    deleted: new Set(),
    openCreates: new Set(),
    failedCreates: new Set(),
    canList,
    list,
    async snapshot(api, fresh) {
      if (!canList) return null;
      if (fresh) return freshSnapshot(api);
      latest ??= takeSnapshot(api);
      return latest;
    },
  };
}
