import type { Call, Routes } from "../../http/call";
import { accept } from "../../http/write";
import { target } from "../../kind/locate";
import { later } from "../../platform/later";
import { conflict, orRefusal, Refusal, wrongState } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import type { Work } from "../../platform/work";
import { checkRunning } from "../managed/shared";
import { addPublicIp, attachPublicIp, publicIps } from "../network/shared";
import { servers, type WebServer } from "./records";
import { settings } from "./settings";

export function setExposure(tenant: Tenant, server: WebServer, isPublic: boolean): void {
  server.changingExposure = false;
  if (isPublic && !server.publicIp && !server.gone) {
    server.publicIp = Object.assign(addPublicIp(tenant), { platformMade: true });
    attachPublicIp(tenant, server.publicIp, server.port);
  } else if (!isPublic && server.publicIp) {
    publicIps.remove(tenant, server.publicIp);
    server.publicIp = undefined;
  }
}

servers.onRemove((tenant, server) => setExposure(tenant, server, false));

/** A server that was created public gets its address after it is running. */
export function exposeLater(tenant: Tenant, server: WebServer): void {
  later(tenant, settings.of(tenant).webExposeLag, () => {
    if (!server.changingExposure) return;
    if (orRefusal(() => setExposure(tenant, server, true)) instanceof Refusal) server.status = "error";
  });
}

const changeExposure = (isPublic: boolean) => (call: Call) => {
  const server = target(servers, call);
  checkRunning(server, wrongState);
  if (server.changingExposure) throw conflict("a change of exposure is in progress");
  if (isPublic === (server.publicIp !== undefined))
    throw conflict(`the server is already ${isPublic ? "" : "not "}public`);
  const work: Work<WebServer> = {
    type: servers.type,
    action: isPublic ? "expose" : "unexpose",
    target: server,
    start: () => ({
      subject: Object.assign(server, { changingExposure: true }),
      land: () => setExposure(call.tenant, server, isPublic),
      undo: () => Object.assign(server, { changingExposure: false }),
    }),
  };
  return accept(call, work, () => ({}));
};

export const exposureRoutes: Routes = {
  "POST /webservers/:id/expose": changeExposure(true),
  "POST /webservers/:id/unexpose": changeExposure(false),
};
