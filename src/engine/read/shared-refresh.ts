// The lists that refreshes share, so that a large state costs a few requests instead of one for each object.
import * as v from "valibot";
import { type Api, cached } from "../../api/api";
import type { ListRoute } from "../../api/paging";
import { many, text } from "../../api/shapes";
import { sharedListing } from "../../api/shared-listing";

/** A tenant's list may be long and come whole, so a few objects are cheaper one by one. A parent's list is short. */
const DIRECT_READS = { inTenant: 8, inParent: 1 };

export function rowOfSharedList<T extends { readonly id: string }>(
  api: Api,
  name: string,
  route: ListRoute<T>,
  id: string,
  hasParent: boolean,
): Promise<T | undefined> {
  const directReads = hasParent ? DIRECT_READS.inParent : DIRECT_READS.inTenant;
  return cached(api, `refresh ${name}`, () => sharedListing(api, route, directReads))(id);
}

/** One parent's children, as the list of all parents shows them. There are none while that list is not in use. */
export function rowsInParentsList<T>(
  api: Api,
  path: string,
  parentId: string,
  { key = "", item }: ListRoute<T>,
): Promise<readonly T[]> {
  const name = `${key} in ${path}`;
  return cached(api, `refresh ${name} ${parentId}`, async () => {
    const parent = v.pipe(
      v.looseObject({ id: text }),
      v.transform((row) => ({ id: row.id, children: row[key] })),
      v.object({ id: text, children: many(item) }),
    );
    return (await rowOfSharedList(api, name, { path, item: parent }, parentId, false))?.children ?? [];
  });
}
