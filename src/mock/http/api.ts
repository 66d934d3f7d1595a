import { bodyWithout } from "../platform/dropped-keys";
import type { ListFault } from "../platform/faults";
import { ID_FORMATS, speller } from "../platform/ids";
import { asOf, beforeChange } from "../platform/lag";
import { operationWire } from "../platform/operation";
import { nested, notRouted } from "../platform/refusal";
import { REGIONS } from "../platform/regions";
import { json, type Reply } from "../platform/reply";
import { authenticate, checkVersion } from "./authentication";
import type { Arrival, Call, Handler, Routes } from "./call";
import { list } from "./list";
import { Router } from "./router";
import { SIGN_IN_ROUTES } from "./token-refresh";

export type ApiRouter = Router<(arrival: Arrival, params: string[]) => Reply>;

/** These never lag. */
const CORE_ROUTES: Routes = {
  "GET /v1/me": ({ tenant, spell }) =>
    json({ id: tenant.userId, tenantId: spell("ten", tenant.id), email: "mock@example.com", name: "Mock" }),
  "GET /v1/regions": (call) => list(call, REGIONS, (region) => region, { key: "data" }),
  "GET /operations/:id": ({ cloud, tenant, params: [id = ""], spell }) => {
    const operation = cloud.operations.find(id);
    if (operation?.tenant !== tenant) throw nested(404, "NOT_FOUND", "operation not found");
    return json(operationWire(operation, spell));
  },
  "GET /events": (call) => call.cloud.events.open(call.tenant, call.spell, call.tokenExpiresAt, call.hangUp),
};

function admit(arrival: Arrival, tenantId: string | undefined, params: string[]): Call {
  const { cloud, request } = arrival;
  checkVersion(cloud, request);
  const caller = authenticate(cloud, request, tenantId);
  const wanted = request.headers["frostmoln-id-format"] ?? cloud.settings.defaultIdFormat;
  const format = ID_FORMATS.find((each) => each === wanted);
  if (!format) throw nested(400, "INVALID_REQUEST", "Frostmoln-Id-Format must be uuid or public");
  if (typeof request.body === "string") throw nested(400, "INVALID_REQUEST", "the body is not a JSON object");
  let drawn: { fault?: ListFault } | undefined;
  function listFault() {
    drawn ??= { fault: cloud.faults.forList(request) };
    return drawn.fault;
  }
  const body = bodyWithout(cloud.settings.dropKeys, request);
  return { ...arrival, ...caller, query: request.query, body, params, spell: speller(format), listFault };
}

/** Runs a GET on the tenant as it was, if a setting or a fault asks for that. */
function lagging(handle: Handler): Handler {
  return (call) => {
    const { cloud, tenant, request } = call;
    const stale = cloud.faults.staleTenant(request, tenant);
    if (stale) return handle({ ...call, tenant: stale });
    const { readLag, listLag } = cloud.settings;
    const reply = handle({ ...call, tenant: asOf(tenant, readLag) });
    // Only its reply shows that a route is a list.
    return reply.isList && listLag > readLag ? handle({ ...call, tenant: asOf(tenant, listLag) }) : reply;
  };
}

function writing(handle: Handler): Handler {
  return (call) => {
    beforeChange(call.tenant);
    call.cloud.faults.noteWrite(call.request.path, call.tenant);
    return handle(call);
  };
}

export function apiRouter(serviceRoutes: [string, Handler][]): ApiRouter {
  const router: ApiRouter = new Router();
  function serve(route: string, handle: Handler): void {
    const isScoped = !route.includes(" /v1/");
    router.add(route.replace(" ", isScoped ? " /api/v1/tenants/:tenantId" : " /api"), (arrival, params) =>
      handle(admit(arrival, isScoped ? params.shift() : undefined, params)),
    );
  }
  for (const [route, handle] of Object.entries(SIGN_IN_ROUTES)) router.add(route, handle);
  for (const [route, handle] of Object.entries(CORE_ROUTES)) serve(route, handle);
  for (const [route, handle] of serviceRoutes) serve(route, (route.startsWith("GET ") ? lagging : writing)(handle));
  return router;
}

export function answerApi(router: ApiRouter, arrival: Arrival): Reply {
  const { method, path } = arrival.request;
  const match = router.match(method, path);
  if (!match) throw /^\/api(\/|$)/.test(path) ? notRouted() : nested(404, "NOT_FOUND", "not found");
  return match.handler(arrival, match.params);
}
