import * as v from "valibot";
import type { Api } from "../../api/api";
import type { Values } from "../../framework";
import { fillPath, namesIn, replyFields, withoutUndefined } from "../fields";
import { type AnyFound, keyOf, type ObjectType } from "../object-type";
import { readWith, shapeFrom } from "../read-reply";
import { listScope, openStore } from "../store";
import { missingFields, renamedListField } from "./fields";
import { fitsUnless, nothing, type Verdict, verdictOf } from "./verdict";

/** How many parents are looked under for a child. */
const MOST_PARENTS = 10;

/** The IDs that lists have shown so far: by the list's path, and by the attribute that other types name them with. */
export type Seen = Map<string, string[]>;

/** The attributes that must be known before anything of a type can be read. */
export const parentsOf = (type: ObjectType): readonly string[] =>
  type.route.list ? listScope(type) : [...new Set([...namesIn(type.route.path), ...(type.key ?? [])])];

function placesOf(type: ObjectType, seen: Seen): Values[] {
  const template = type.route.list?.path ?? type.route.path;
  const placesWith = (places: Values[], name: string) =>
    places.flatMap((place) => {
      const [before = "", after] = template.split(`/{${name}}`);
      const ids = seen.get(after === undefined ? name : fillPath(before, place)) ?? [];
      return ids.map((id) => ({ ...place, [name]: id }));
    });
  return parentsOf(type).reduce(placesWith, [{}]).slice(0, MOST_PARENTS);
}

const returnsSecret = ({ attributes }: ObjectType) =>
  Object.entries(attributes).some(
    ([name, attribute]) =>
      attribute.sensitive && !attribute.returnedOnce && (attribute.read || replyFields(name, attribute).length > 0),
  );

/** Reads a type's list and one of its objects. `idAttribute` is what other types call its ID, such as `vpc_id`. */
export async function checkObjects(declared: ObjectType, idAttribute: string, api: Api, seen: Seen): Promise<Verdict> {
  if (returnsSecret(declared)) return nothing("its replies may hold a secret");
  const replies = new WeakMap<object, unknown>();
  const remembering = shapeFrom((json) => {
    const found = readWith(declared.shape, json);
    replies.set(found.shown, json);
    return found;
  });
  const type = { ...declared, shape: remembering };
  const problemsIn = (objects: readonly AnyFound[]) =>
    missingFields(
      type,
      objects.map(({ shown }) => replies.get(shown)),
    );

  let verdict = nothing();
  for (const place of placesOf(type, seen)) {
    try {
      let known = place;
      let rows: readonly AnyFound[] = [];
      if (type.route.list) {
        const store = openStore(type, place);
        const { path, query, key } = store.listRoute();
        const renamed = renamedListField(key, await api.get(path, v.unknown(), query));
        if (renamed.length > 0) return fitsUnless(renamed);
        rows = await store.list(api);
        for (const name of [path, idAttribute])
          seen.set(name, [...(seen.get(name) ?? []), ...rows.map(({ id }) => id)]);
        if (!rows[0]) continue;
        known = { ...withoutUndefined(rows[0].shown), ...place };
      }
      const found = await openStore(type, known).find(api, rows[0]?.id ?? keyOf(type, known));
      if (!found) continue;
      // A type's own `find` may put its object together from several replies.
      const own = type.key && type.find ? [] : problemsIn([found]);
      const listed = rows.length > 0 && !type.route.list?.partial ? problemsIn(rows) : [];
      return fitsUnless([...own, ...listed]);
    } catch (error) {
      verdict = verdictOf(error);
      if (verdict.verdict !== "nothing to look at") return verdict;
    }
  }
  return verdict;
}
