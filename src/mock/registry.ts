import { CONTROL_ROUTES } from "./control/control";
import { bodyOf, type ControlRoutes, scopeOf } from "./control/control-request";
import { objectRoutes } from "./control/objects";
import { apiRouter } from "./http/api";
import type { Handler } from "./http/call";
import { respelling } from "./http/respelling";
import { Router } from "./http/router";
import { UPLOADS, type UploadHandler } from "./http/uploads";
import { beforeChange } from "./platform/lag";
import { json } from "./platform/reply";
import { CORE_SETTINGS, quotaSetting, settingsReader } from "./platform/settings";
import type { Tenant } from "./platform/tenant";
import type { Service } from "./service";

function uniquely<T>(what: string, entries: (readonly [string, T])[]): Map<string, T> {
  const map = new Map<string, T>();
  for (const [name, value] of entries) {
    if (map.has(name)) throw new Error(`The mock has two ${what} named ${name}.`);
    map.set(name, value);
  }
  return map;
}

export type Registry = ReturnType<typeof register>;

/** Joins the services into one set of routes, kinds and settings. A name that is used twice throws. */
export function register(services: Service[]) {
  const collect = <T>(what: string, pick: (service: Service) => (readonly [string, T])[] | undefined) =>
    uniquely(
      what,
      services.flatMap((service) => pick(service) ?? []),
    );
  collect("services", (service) => [[service.name, service]]);
  const kinds = collect("kinds", ({ kinds }) => kinds?.map((kind) => [kind.name, kind]));
  const quotas = collect("quotas", ({ quotas }) => quotas?.map((name) => [name, name]));
  const core = { name: "core", settings: { declared: { ...CORE_SETTINGS, quota: quotaSetting([...quotas.keys()]) } } };
  const parts: Service[] = [core, ...services];
  const settings = uniquely(
    "settings",
    parts.flatMap((part) => Object.entries(part.settings?.declared ?? {})),
  );

  const api = apiRouter([
    ...services.flatMap(({ kinds = [], spellings }) =>
      kinds
        .flatMap((kind) => kind.routes)
        .map(([route, handle]): [string, Handler] => [route, respelling(handle, spellings)]),
    ),
    ...services.flatMap((service) => Object.entries(service.routes ?? {})),
  ]);

  const uploads = new Router<UploadHandler>();
  for (const [route, handle] of services.flatMap((service) => Object.entries(service.uploads ?? {}))) {
    uploads.add(route.replace(" ", ` ${UPLOADS}/:tenantId`), handle);
  }

  const control = new Router<ControlRoutes[string]>();
  const addControl = (route: string, handle: ControlRoutes[string]) =>
    control.add(route.replace(" ", " /_mock"), handle);
  for (const [route, handle] of Object.entries(CONTROL_ROUTES)) addControl(route, handle);
  addControl("GET /help", () => json(Object.fromEntries(parts.map((part) => [part.name, describe(part)]))));
  for (const routes of [objectRoutes(kinds), ...services.map((service) => service.controlRoutes ?? {})]) {
    for (const [route, handle] of Object.entries(routes)) {
      addControl(route, (request) => {
        const scope = scopeOf(request);
        if (!route.startsWith("GET ")) {
          beforeChange(scope.tenant);
          request.cloud.faults.noteWrite(request.path, scope.tenant);
        }
        return handle({ ...scope, params: request.params, body: bodyOf(request) });
      });
    }
  }

  return {
    api,
    control,
    uploads,
    readSettings: settingsReader(Object.fromEntries(settings)),
    setUp(tenant: Tenant): void {
      for (const service of services) service.setUp?.(tenant);
    },
  };
}

/** A service's entry in `GET /_mock/help`. */
function describe({ settings, kinds = [], routes = {}, controlRoutes = {} }: Service) {
  const declared = Object.entries(settings?.declared ?? {});
  return {
    settings: Object.fromEntries(
      declared.map(([name, each]) => [name, { default: each.initial, about: each.description }]),
    ),
    kinds: Object.fromEntries(
      kinds.map(({ name, control }) => [name, { seed: control.seedFields, patch: control.patchFields }]),
    ),
    routes: [...kinds.flatMap((kind) => kind.routes.map(([route]) => route)), ...Object.keys(routes)],
    controlRoutes: Object.keys(controlRoutes),
  };
}
