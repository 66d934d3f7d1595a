import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { textOrNull } from "../../api/shapes";
import { matching, oncePerRun } from "../../engine";

export const checkOrganizationId = matching(
  /^(org_[1-9A-HJ-NP-Za-km-z]{22}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$/,
  "It must be an organization's ID: one that starts with org_, or a UUID in lower case.",
);

export const Owner = v.object({ organizationId: textOrNull });

/** The organization that owns the provider's tenant, which need not be the user's own. */
export async function tenantsOrganization(api: Api): Promise<string> {
  const { organizationId } = await oncePerRun(api, "organization", () => api.get("/tag-colors", Owner));
  if (!organizationId) throw new ApiError("The platform does not say which organization owns this tenant.");
  return organizationId;
}
