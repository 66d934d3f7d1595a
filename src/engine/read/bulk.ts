// The short cuts of a run that writes many objects which only one long list shows. Otherwise none of them is taken.

import type { Api, Reply } from "../../api/api";
import { idKey } from "../../api/ids";
import { awaitReads } from "../../api/poll";
import type { AnyObject, ObjectType } from "../declare/object-type";
import { unlessRefused } from "./judge";
import type { Store } from "./store";

/** What the list showed a moment ago. Undefined means that it takes a read to tell. */
export function findRecent(store: Store, api: Api, id: string): AnyObject | null | undefined {
  const [earlier, later] = store
    .parentList(api)
    .recent()
    .map((rows) => unlessRefused(() => store.accept(store.rowIn(rows, id), id)));
  return earlier === undefined || Boolean(earlier) !== Boolean(later) ? undefined : later;
}

/** The object as the reply to a write shows it. */
export function findInReply({ shape }: ObjectType, store: Store, api: Api, reply: Reply | null, id: string) {
  const list = store.parentList(api);
  if (!reply || reply.isEmpty || !list.isInBulk()) return undefined;
  const row = unlessRefused(() => store.accept(store.rowIn([reply.parse(shape)], id), id)) ?? undefined;
  if (row) list.answered.push(row);
  return row;
}

/** Looks through the list, which is not fetched again if it had no such row a moment ago. */
export async function findWhere(store: Store, api: Api, test: (row: AnyObject) => boolean) {
  const { recent, answered, read } = store.parentList(api);
  if (recent().length > 0 && ![...recent(), answered].some((rows) => rows.some(test))) return null;
  return afterOwnDeletes(store, api, async (asking) => store.present(await read(asking)).find(test) ?? null);
}

/** A replacement must not take the object that it has just deleted for one that is in its way. */
export async function afterOwnDeletes(store: Store, api: Api, find: (api: Api) => Promise<AnyObject | null>) {
  const isDeleted = (row: AnyObject | null) => row !== null && store.parentList(api).deleted.has(idKey(row.id));
  let found = await find(api);
  if (!isDeleted(found)) return found;
  await awaitReads(api, async (bounded) => {
    found = await find(bounded);
    return !isDeleted(found) || undefined;
  });
  return found;
}
