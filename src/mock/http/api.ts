import { type Context, Hono } from "hono";
import type { Cloud } from "../cloud";
import { catalogRoutes, imageRoutes } from "../compute/catalog-routes";
import { instanceRoutes } from "../compute/instance-routes";
import { sshKeyRoutes } from "../compute/ssh-keys";
import { gatewayRoutes } from "../network/gateways";
import { publicIpRoutes } from "../network/public-ips";
import { ruleRoutes } from "../network/security-group-rules";
import { securityGroupRoutes } from "../network/security-groups";
import { subnetRoutes } from "../network/subnets";
import { routeTableRoutes } from "../network/vpc-routes";
import { vpcRoutes } from "../network/vpcs";
import { ID_FORMATS, speller } from "../platform/ids";
import { operationWire } from "../platform/operations";
import { nested, notRouted, Refusal } from "../platform/refusal";
import { snapshotRoutes } from "../storage/snapshots";
import { attachmentRoutes } from "../storage/volume-attachments";
import { volumeRoutes } from "../storage/volumes";
import { authenticate, checkVersion } from "./authentication";
import type { Call, Routes } from "./call";
import type { LoggedRequest } from "./request-log";
import { tokenRefresh } from "./token-refresh";

export interface ApiEnv {
  Bindings: { cloud: Cloud; request: LoggedRequest; origin: string };
}

const unscopedRoutes: Routes = {
  ...catalogRoutes,
  ...imageRoutes,
  "GET /me": ({ tenant, spell }) =>
    Response.json({ id: tenant.userId, tenantId: spell("ten", tenant.id), email: "mock@example.com", name: "Mock" }),
};

const tenantRoutes: Routes = {
  ...imageRoutes,
  ...instanceRoutes,
  ...sshKeyRoutes,
  ...vpcRoutes,
  ...subnetRoutes,
  ...gatewayRoutes,
  ...routeTableRoutes,
  ...securityGroupRoutes,
  ...ruleRoutes,
  ...publicIpRoutes,
  ...volumeRoutes,
  ...attachmentRoutes,
  ...snapshotRoutes,
  "GET /operations/:id": ({ cloud, tenant, id, spell }) => {
    const operation = cloud.operations.find(id);
    if (operation?.tenant !== tenant) throw nested(404, "NOT_FOUND", "operation not found");
    return Response.json(operationWire(operation, spell));
  },
  "GET /events": (call) => call.cloud.events.open(call.tenant, call.spell, call.tokenExpiresAt, call.hangUp()),
};

function admit(context: Context<ApiEnv>): Call {
  const { cloud, request } = context.env;
  const { tenantId, id = "", childId = "" } = context.req.param();
  checkVersion(cloud, request);
  const caller = authenticate(cloud, request, tenantId);
  const wanted = request.headers["frostmoln-id-format"] ?? cloud.settings.defaultIdFormat;
  const format = ID_FORMATS.find((each) => each === wanted);
  if (!format) throw nested(400, "INVALID_REQUEST", "Frostmoln-Id-Format must be uuid or public");
  if (typeof request.body === "string") throw nested(400, "INVALID_REQUEST", "the body is not a JSON object");
  const { query, body } = request;
  const hangUp = () => context.req.raw.signal;
  return { ...caller, cloud, request, query, body: body ?? {}, id, childId, spell: speller(format), hangUp };
}

export function createApi(): Hono<ApiEnv> {
  const api = new Hono<ApiEnv>().route("/api", tokenRefresh());
  for (const [base, routes] of [
    ["/api/v1", unscopedRoutes],
    ["/api/v1/tenants/:tenantId", tenantRoutes],
  ] as const) {
    for (const [route, handle] of Object.entries(routes)) {
      const [method = "", path] = route.split(" ");
      api.on(method, `${base}${path}`, (context) => handle(admit(context)));
    }
  }
  api.notFound(({ req }) =>
    (/^\/api(\/|$)/.test(req.path) ? notRouted() : nested(404, "NOT_FOUND", "not found")).toResponse(),
  );
  api.onError((error) => (error instanceof Refusal ? error : nested(500, "MOCK_BUG", String(error))).toResponse());
  return api;
}
