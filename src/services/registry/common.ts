import { ApiError } from "../../api/api-error";
import { isRefusal, strictTags, type TagFamily } from "../../engine";

export const registryTags: TagFamily = { ...strictTags, unavailableField: "tagsUnavailable" };

export const NOT_ENABLED = { reason: "REGISTRY_NOT_ENABLED" };
export const isNotEnabled = (error: unknown) => isRefusal(error, NOT_ENABLED);

export const enableFirst = {
  REGISTRY_NOT_ENABLED:
    "The tenant has no registry. Add a frostmoln_container_registry, and name it in this block's depends_on.",
};

/** For a data source's `catch`. */
export function adviseToEnable(error: unknown): never {
  throw error instanceof ApiError && isNotEnabled(error) ? error.with(enableFirst.REGISTRY_NOT_ENABLED) : error;
}
