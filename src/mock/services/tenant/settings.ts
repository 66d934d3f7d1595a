import * as v from "valibot";
import { choice, count, duration, serviceSettings, setting, toggle } from "../../platform/settings";

const quotaRow = v.object({ resourceType: v.string(), limit: count, used: v.nullish(count), unit: v.string() });

export const settings = serviceSettings({
  defaultTagsDelay: duration(0, "Time until new objects get a changed set of default tags."),
  defaultTagsAvailable: toggle(true, "With false, /default-tags answers 503 NOT_AVAILABLE."),
  defaultTagsRun: choice(
    ["works", "failures", "noResult", "notProvisioned", "forbidden", "invalidDefaults", "busyWithoutId"],
    "How POST /default-tags/apply goes. failures fails every object. The last four are refused: 400, 403, 422 and 409.",
  ),
  organizationScope: choice(
    ["write", "read", "none"],
    "What the credential may do with default tags and tag colors. More gets 403 INSUFFICIENT_SCOPE.",
  ),
  sendOrganizationId: toggle(true, "With false, a tenant's /tag-colors does not name its organization."),
  extraQuotaRows: setting(v.array(quotaRow), [], "More rows for /quotas-report: {resourceType, limit, used, unit}."),
  sendImageUsage: toggle(true, "With false, /quotas/usage has null for images, and no imageStorageGb."),
  caBundle: choice(
    [
      "one",
      "two",
      "expired",
      "unavailable",
      "empty",
      "intermediate",
      "notCa",
      "otherText",
      "headers",
      "wrongFingerprint",
    ],
    "What /v1/pki/ca-bundle holds. two is a root change. From empty on, a client must refuse it.",
  ),
});
