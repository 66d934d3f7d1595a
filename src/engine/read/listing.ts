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
import { findConfirmed } from "./absence";
import { importedState, meansEmptyList, needsOwnRead } from "./describe";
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

  return declareListing<Schema, PlatformProvider>({
    attributes: filters,
    async *run(filter, context) {
      const known = withoutUndefined(pick(filter, scope));
      const store = openStore(type, known);
      const name = textIn(filter, "name");
      const isWanted = (found: AnyObject) =>
        (name === null || found.name === name) &&
        [...(tagsIn(filter.tags) ?? [])].every(([key, value]) => found.tags?.get(key) === value);

      /** Empty if the object has just been deleted. */
      async function describe(row: AnyObject, api: Api) {
        const place = { ...pick(row.shown, type.key ?? []), ...known };
        const found = needsOwnRead(type) ? await findConfirmed(type, openStore(type, place), row.id, api) : row;
        if (!found) return [];
        const reading = { ...context, warn: () => {}, api, privateState: openPrivateState() };
        return [{ name: found.name ?? found.id, state: await importedState(type, found, place, reading) }];
      }

      const onApi = <T>(work: (api: Api) => Promise<T>) =>
        withApi(context, { type, verb: "list", known }, ({ api }) => work(api));
      const source = await onApi(async (api) => pages(api, store.listRoute({ [nameAttribute]: name })));
      const nextPage = () =>
        onApi(() => source.next().catch((error) => (meansEmptyList(type, error) ? null : Promise.reject(error))));
      for (let page = await nextPage(); page?.value; page = await nextPage()) {
        const wanted = store.present(page.value.items).filter(isWanted);
        for (let at = 0; at < wanted.length; at += BATCH) {
          const batch = wanted.slice(at, at + BATCH);
          yield* (await onApi((api) => Promise.all(batch.map((row) => describe(row, api))))).flat();
        }
      }
    },
  });
}
