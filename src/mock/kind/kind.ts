import type { Handler } from "../http/call";
import type { Stored } from "../platform/record";
import type { TagRules } from "../platform/tags";
import { shownTags } from "../platform/wire";
import { apiRoutes, objectPath } from "./api-routes";
import { type KindControl, kindControl } from "./control-routes";
import type { Definition } from "./definition";
import type { Store } from "./store";

export interface Kind {
  name: string;
  /** The path that its create goes to. */
  createPath: string;
  routes: [string, Handler][];
  control: KindControl;
}

/** The store of every kind that has tags, with its rules. */
export const taggedStores = new Map<Store<Stored>, TagRules>();

/** Gives a store its usual API routes and its control routes. docs/mock-services.md shows how to use it. */
export function kind<T extends Stored, CreateInput extends object, UpdateInput extends object, Seed, Patch>(
  store: Store<T>,
  definition: Definition<NoInfer<T>, CreateInput, UpdateInput, Seed, Patch>,
): Kind {
  const { name, path, create, tagRules } = definition;
  if (tagRules) taggedStores.set(store, tagRules);
  return {
    name,
    createPath: create.method === "PUT" ? objectPath(store, path) : path,
    routes: apiRoutes(store, definition),
    control: kindControl(store, definition),
  };
}

/** A list filter for `?name=`. */
export const byName = (record: Stored, name: string) => record.name === name;

/** A list filter for `?tag=key=value`. */
export const byTag = (record: Stored, tag: string) =>
  Object.entries(shownTags(record)).some(([key, value]) => `${key}=${value}` === tag);

/** Also serves a kind's routes directly under `/v1`, where they act in the caller's home tenant. v0.36.2 uses those. */
export const alsoInHomeTenant = (served: Kind): Kind => ({
  ...served,
  routes: served.routes.flatMap(([route, handle]): Kind["routes"] => [
    [route, handle],
    [route.replace(" ", " /v1"), handle],
  ]),
});
