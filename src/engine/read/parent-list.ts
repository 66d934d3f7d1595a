// Some objects can only be read from their parent's list. A read for each write would take quadratic time.

import type { Api } from "../../api/api";
import { type ListRoute, listAll } from "../../api/paging";
import type { AnyObject } from "../declare/object-type";
import { oncePerRun } from "./once-per-run";
import { sharedFetch } from "./shared-fetch";

/** A run is "in bulk" once it has fetched a list of more than `BULK_ROWS` rows `BULK_FETCHES` times. It then reads less. */
const [BULK_ROWS, BULK_FETCHES] = [50, 6];
/** For how long a list is taken to show what someone else has made. */
const RECENT_MS = 10_000;

export interface ParentList {
  /** A fetch that begins after this call. Concurrent callers share it. */
  read(api: Api): Promise<readonly AnyObject[]>;
  /** Whether a write's own reply should be used in place of a read. */
  isInBulk(): boolean;
  /** In bulk, the last two fetches, since one may have been cut short. None if they are too old. */
  recent(): readonly (readonly AnyObject[])[];
  /** What the replies to this run's writes have shown, and those fetches may lack. */
  readonly answered: AnyObject[];
  /** By `idKey`, what this run has deleted without waiting for the list to show it. */
  readonly deleted: Set<string>;
}

export const parentList = (api: Api, name: string, route: () => ListRoute<AnyObject>): ParentList =>
  oncePerRun(api, `parent list ${name}`, () => openParentList(route));

function openParentList(route: () => ListRoute<AnyObject>): ParentList {
  let longFetches = 0;
  let lastTwo: { readonly rows: readonly AnyObject[]; readonly beganAt: number }[] = [];
  const isInBulk = () => longFetches >= BULK_FETCHES;
  return {
    read: sharedFetch(async (api) => {
      const beganAt = performance.now();
      const rows = await listAll(api, route());
      if (rows.length > BULK_ROWS) longFetches++;
      lastTwo = [...lastTwo.slice(-1), { rows, beganAt }];
      return rows;
    }),
    isInBulk,
    answered: [],
    deleted: new Set(),
    recent() {
      const areRecent = lastTwo.every(({ beganAt }) => performance.now() - beganAt < RECENT_MS);
      return isInBulk() && areRecent ? lastTwo.map(({ rows }) => rows) : [];
    },
  };
}
