import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { isRefusal, strictTags, type TagFamily } from "../../engine";

export const registryTags: TagFamily = { ...strictTags, unavailableField: "tagsUnavailable" };

export const isNotEnabled = (error: unknown) => isRefusal(error, { reason: "REGISTRY_NOT_ENABLED" });

export const enableFirst = {
  REGISTRY_NOT_ENABLED:
    "The tenant has no registry. Add a frostmoln_container_registry, and name it in this block's depends_on.",
};

/** For a data source's `catch`. */
export function adviseToEnable(error: unknown): never {
  throw error instanceof ApiError && isNotEnabled(error) ? error.with(enableFirst.REGISTRY_NOT_ENABLED) : error;
}

/** The routes of a tenant's one object name no ID, so they would act on whichever tenant the provider has now. */
export function requireOwnTenant(id: string | null | undefined, { connection: { tenantId } }: Api): void {
  if (!id || sameId(id, tenantId)) return;
  throw new ApiError(
    `It belongs to tenant ${id}, but the provider works in ${tenantId}. Use a provider for that tenant, or remove the entry with terraform state rm.`,
  );
}
