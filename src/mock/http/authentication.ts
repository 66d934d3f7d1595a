import type { Cloud } from "../cloud";
import { nested } from "../platform/refusal";
import type { Tenant } from "../platform/tenant";
import type { LoggedRequest } from "./request-log";

export function checkVersion({ settings: { versionFloor } }: Cloud, { headers }: LoggedRequest): void {
  const version = headers["x-fm-provider-version"];
  if (versionFloor === null || typeof version !== "string") return;
  if (version.replace(/^v/, "").localeCompare(versionFloor, "en", { numeric: true }) < 0) {
    throw nested(426, "PROVIDER_UPGRADE_REQUIRED", `this provider is too old; upgrade to ${versionFloor} or later`);
  }
}

/** An API key may use its own tenant only. A login's user is at home in the first, and a member of both. */
export function authenticate(
  cloud: Cloud,
  { headers }: LoggedRequest,
  tenantId: string | undefined,
): { tenant: Tenant; tokenExpiresAt?: number } {
  const { "x-api-key": apiKey, authorization } = headers;
  if ((apiKey === undefined) === (authorization === undefined)) {
    throw nested(401, "AUTHENTICATION_REQUIRED", "send exactly one of X-API-Key and Authorization");
  }
  const tokenExpiresAt = cloud.logins.validUntil(/^Bearer (.+)$/i.exec(authorization ?? "")?.[1] ?? "");
  const home = tokenExpiresAt ? cloud.home : cloud.tenants.find((tenant) => tenant.apiKey === apiKey);
  if (!home) throw nested(401, "AUTHENTICATION_REQUIRED", "the credential is invalid or has expired");

  const tenant = tenantId === undefined ? home : cloud.findTenant(tenantId);
  if (!tenant || (tenant !== home && !tokenExpiresAt)) {
    throw nested(403, "TENANT_ACCESS_DENIED", "this credential has no access to the tenant");
  }
  return { tenant, tokenExpiresAt };
}
