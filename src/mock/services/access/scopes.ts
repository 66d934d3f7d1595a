import type { Routes } from "../../http/call";
import { json } from "../../platform/reply";

export const SERVICES = [
  "compute",
  "network",
  "storage",
  "identity",
  "database",
  "cache",
  "messaging",
  "kubernetes",
  "registry",
  "appgw",
  "webserver",
  "secrets",
  "quotas",
  "billing",
];

export const SCOPES = [
  { scope: "*", description: "Everything" },
  ...SERVICES.flatMap((service) => [
    { scope: `${service}:read`, description: `Read ${service} objects` },
    { scope: `${service}:write`, description: `Change ${service} objects` },
    { scope: `${service}:*`, description: `Do anything with ${service} objects` },
  ]),
];

export const scopeRoutes: Routes = {
  "GET /v1/scopes": () => json({ scopes: SCOPES, operations: ["compute:instances:create", "compute:instances:read"] }),
};
