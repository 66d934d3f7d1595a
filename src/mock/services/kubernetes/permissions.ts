import type { Call } from "../../http/call";
import { Refusal } from "../../platform/refusal";
import { settings } from "./settings";

export function requirePermission({ tenant }: Call, permission: string): void {
  if (!settings.of(tenant).kubernetesMissingPermissions.includes(permission)) return;
  const siblings = { required_permission: permission };
  throw new Refusal(403, "insufficient_permission", `this needs the permission ${permission}`, { siblings });
}

export function guard(call: Call): void {
  if (!settings.of(call.tenant).kubernetesEnabled) {
    throw new Refusal(403, "feature_not_enabled", "managed Kubernetes is not enabled for this tenant");
  }
  requirePermission(call, call.request.method === "GET" ? "kubernetes:read" : "kubernetes:write");
}

/** The field needs its permission by being there, whatever it holds. */
export function checkWindowPermission(call: Call): void {
  if ("maintenanceWindow" in Object(call.body)) {
    requirePermission(call, "kubernetes:kubernetes-clusters:update-maintenance-window");
  }
}
