import type { Api } from "../../api/api";
import { pages } from "../../api/paging";
import {
  listing as declareListing,
  mapOf,
  openPrivateState,
  optional,
  required,
  type Schema,
  string,
} from "../../framework";
import { pick, textIn, withoutUndefined } from "../codec/fields";
import type { AnyObject, ObjectType } from "../declare/object-type";
import { withApi } from "../provider/boundary";
import type { PlatformProvider } from "../provider/platform";
import { tagsIn } from "../tags/tags";
import { readMore, toState } from "./observe";
import { listScope, openStore } from "./store";

/** How many objects are described at once, since each may take a request. */
const BATCH = 10;

/** Serves `terraform query`. The configuration that is generated from an object imports it with no replacement. */
export function listing(type: ObjectType) {
  const { attributes, nameAttribute = "name" } = type;
  const scope = listScope(type);
  const isInRows = (name: string) => name === "id" || scope.includes(name) || attributes[name]?.field !== false;
  if (!type.list || !type.identity.every(isInRows)) return undefined;
  const filters: Schema = {
    ...Object.fromEntries(scope.map((name) => [name, required(string, attributes[name]?.doc ?? "")])),
    ...(nameAttribute in attributes && {
      name: optional(string, `List only the objects with exactly this ${nameAttribute}.`),
    }),
    ...(type.tags && { tags: optional(mapOf(string), "List only the objects that have all of these tags.") }),
  };
  const nothingKnown = Object.fromEntries(Object.keys(attributes).map((name) => [name, null]));

  return declareListing<Schema, PlatformProvider>({
    attributes: filters,
    async *run(filter, context) {
      const known = withoutUndefined({ ...nothingKnown, ...pick(filter, scope) });
      const store = openStore(type, known);
      const name = textIn(filter, "name");
      const isWanted = (found: AnyObject) =>
        (name === null || found.name === name) &&
        [...(tagsIn(filter.tags) ?? [])].every(([key, value]) => found.tags?.get(key) === value);

      async function describe(found: AnyObject, api: Api) {
        const privateState = openPrivateState();
        const reading = { ...context, warn: () => {}, api, privateState, importing: true, listing: true } as const;
        const state = { ...known, ...withoutUndefined(toState(type, found, known, reading)) };
        const more = await readMore(type, found.id, found, state, reading);
        return { name: found.name ?? found.id, state: { ...state, ...more } };
      }

      const onApi = <T>(work: (api: Api) => Promise<T>) =>
        withApi(context, { type, verb: "list", known }, ({ api }) => work(api));
      const source = await onApi(async (api) => pages(api, store.listRoute({ [nameAttribute]: name })));
      for (let page = await onApi(() => source.next()); !page.done; page = await onApi(() => source.next())) {
        const wanted = store.present(page.value.items).filter(isWanted);
        for (let at = 0; at < wanted.length; at += BATCH)
          yield* await onApi((api) => Promise.all(wanted.slice(at, at + BATCH).map((found) => describe(found, api))));
      }
    },
  });
}
