import { pages } from "../api/paging";
import {
  listing as declareListing,
  mapOf,
  openPrivateState,
  optional,
  required,
  type Schema,
  string,
} from "../framework";
import { explain } from "./explain";
import { pick, textIn, withoutUndefined } from "./fields";
import type { AnyFound, ObjectType } from "./object-type";
import { toState } from "./observe";
import type { PlatformProvider } from "./platform";
import { listScope, openStore } from "./store";
import { tagsIn } from "./tags";

/** How many objects are described at once, since each may take a request. */
const BATCH = 10;

/** Serves `terraform query`. The configuration that is generated from an object imports it with no replacement. */
export function listing(type: ObjectType) {
  const { attributes, route, nameAttribute = "name" } = type;
  if (!route.list || route.list.queryable === false) return undefined;
  const scope = listScope(type);
  const filters: Schema = {
    ...Object.fromEntries(scope.map((name) => [name, required(string, attributes[name]?.doc ?? "")])),
    ...(nameAttribute in attributes && { name: optional(string, `Only objects with exactly this ${nameAttribute}.`) }),
    ...(type.tags && { tags: optional(mapOf(string), "Only objects that have all of these tags.") }),
  };
  const nothingKnown = Object.fromEntries(Object.keys(attributes).map((name) => [name, null]));

  return declareListing<Schema, PlatformProvider>({
    attributes: filters,
    async *run(filter, context) {
      const api = await context.provider.platform.api(context);
      const known = withoutUndefined({ ...nothingKnown, ...pick(filter, scope) });
      const store = openStore(type, known);
      const name = textIn(filter, "name");
      const isWanted = (found: AnyFound) =>
        (name === null || found.name === name) &&
        [...(tagsIn(filter.tags) ?? [])].every(([key, value]) => found.tags?.get(key) === value);

      async function describe(found: AnyFound) {
        const privateState = openPrivateState();
        const reading = { ...context, warn: () => {}, api, privateState, importing: true, listing: true } as const;
        const state = { ...known, ...withoutUndefined(toState(type, found, known, reading)) };
        const more = await type.readMore?.(openStore(type, state).pathOf(found.id), state, reading);
        return { name: found.name ?? found.id, state: { ...state, ...more } };
      }

      try {
        for await (const { items } of pages(api, store.listRoute({ [nameAttribute]: name }))) {
          const wanted = store.own(items).filter(isWanted);
          for (let at = 0; at < wanted.length; at += BATCH)
            yield* await Promise.all(wanted.slice(at, at + BATCH).map(describe));
        }
      } catch (error) {
        throw explain(error, "list", type, known);
      }
    },
  });
}
