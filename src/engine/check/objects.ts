import * as v from "valibot";
import type { Api } from "../../api/api";
import type { Values } from "../../framework";
import { withoutUndefined } from "../codec/fields";
import { type AnyObject, keyOf, type ObjectType } from "../declare/object-type";
import { keepingReplies } from "../inventory/replies";
import { openStore } from "../read/store";
import { missingFields, renamedListField } from "./fields";
import { fitsUnless, nothing, type Verdict, verdictOf } from "./verdict";

/** For an object that is listed, "not there" or "not yet" is a finding. */
const readListed = (read: () => Promise<AnyObject | null>) =>
  read().catch((error: unknown) => (verdictOf(error).verdict === "nothing to look at" ? null : Promise.reject(error)));

/** Reads a type's list and one of its objects, at the first of the places that has one. */
export async function checkObjects(
  declared: ObjectType,
  places: AsyncIterable<Partial<Values>> | Iterable<Values>,
  otherLists: readonly string[],
  api: Api,
): Promise<Verdict> {
  const { type, replyOf } = keepingReplies(declared);
  const problemsIn = (objects: readonly AnyObject[]) => missingFields(type, objects.map(replyOf));

  let verdict = nothing();
  for await (const place of places) {
    try {
      let known = place;
      let rows: readonly AnyObject[] = [];
      if (type.list) {
        const store = openStore(type, place);
        rows = await store.list(api);
        if (!rows[0]) {
          const { path, query, key } = store.listRoute();
          const renamed = key ? renamedListField(key, otherLists, await api.get(path, v.unknown(), query)) : [];
          if (renamed.length > 0) return fitsUnless(renamed);
          continue;
        }
        known = { ...withoutUndefined(rows[0].shown), ...place };
      }
      const store = openStore(type, known);
      const read = () => store.find(api, rows[0]?.id ?? keyOf(type, known));
      const found = rows[0] ? await readListed(read) : await read();
      if (!found && !rows[0]) continue;
      // It may have been deleted a moment ago.
      if (!found && !(await store.list(api)).some(({ id }) => id === rows[0]?.id)) continue;
      if (!found) return fitsUnless(["an object is listed, but cannot be read"]);
      // A type's own `find` may put its object together from several replies.
      const own = type.key && type.find ? [] : problemsIn([found]);
      const listed = rows.length > 0 && type.list?.use !== "search" ? problemsIn(rows) : [];
      return fitsUnless([...own, ...listed]);
    } catch (error) {
      verdict = verdictOf(error);
      if (verdict.verdict !== "nothing to look at") return verdict;
    }
  }
  return verdict;
}
