import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { bool, computed, listOf, lookup, number, object, shapeOf, string } from "../../engine";
import { adviseToEnable } from "./common";

export const CACHES = "/registry/caches";

const upstream = {
  key: computed(string, "Value to use as a cache's `upstream`."),
  display: computed(string, "Display name."),
  requires_credentials: computed(bool, "Whether a cache of this registry needs a user name and a password."),
};

const attributes = {
  upstreams: computed(listOf(object(upstream)), "The upstreams, in the platform's order."),
  cache_limit: computed(number, "Maximum number of caches that the tenant may have.", { field: "limit" }),
};

const Catalog = shapeOf(attributes);

export async function readUpstreams(api: Api) {
  const catalog = await api.get(CACHES, Catalog).catch(adviseToEnable);
  if (catalog.upstreams.length > 0) return catalog;
  throw new ApiError("The platform lists no upstreams, though it always has some. Try again later.");
}

export const upstreamsLookup = lookup({
  noun: "cache upstreams",
  doc: "The public registries that the tenant's registry can cache.",
  attributes,
  read: (_, api) => readUpstreams(api),
});
