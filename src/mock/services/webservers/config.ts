import * as v from "valibot";
import type { Call, Routes } from "../../http/call";
import { write } from "../../http/write";
import { target } from "../../kind/locate";
import { invalidInput, parse, wrongState } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { optionalTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import type { Work } from "../../platform/work";
import { checkRunning, speaksOldNames } from "../managed/shared";
import { servers, type WebServer } from "./records";
import { settings } from "./settings";

const KEYS = ["indexFiles", "clientMaxBodySize", "gzip", "securityHeaders", "spaFallback"];

export const configSchema = v.object({ typeConfig: optionalTags, engineConfig: optionalTags });

export function configIn(tenant: Tenant, { typeConfig, engineConfig }: v.InferOutput<typeof configSchema>) {
  const config = typeConfig ?? (speaksOldNames(tenant) ? engineConfig : undefined);
  const unknown = Object.keys(config ?? {}).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw invalidInput(`unknown config key ${unknown}: the keys are ${KEYS.join(", ")}`);
  return config;
}

export const configWire = ({ configVersion, configStatus, configError }: WebServer) => ({
  configVersion,
  configStatus,
  configError: configError || undefined,
});

function configure(call: Call) {
  const { tenant } = call;
  const server = target(servers, call);
  const config = configIn(tenant, parse(configSchema, call.body));
  if (!config) throw invalidInput("typeConfig is required");
  checkRunning(server, wrongState);
  const configVersion = server.configVersion + 1;
  function end(configError?: string): void {
    if (server.configVersion !== configVersion) return;
    Object.assign(server, { configStatus: configError === undefined ? "applied" : "failed", configError });
  }
  const work: Work<WebServer> = {
    type: servers.type,
    action: "configure",
    target: server,
    start: () => ({
      subject: Object.assign(server, { config, configVersion, configStatus: "applying", configError: undefined }),
      land: () => end(settings.of(tenant).webConfigError ?? undefined),
      undo: () => end("the server rejected the configuration"),
    }),
  };
  return write(call, work, { mode: "status", status: 202, wire: configWire });
}

export const configRoutes: Routes = {
  "GET /webservers/:id/config": (call) => json(configWire(target(servers, call))),
  "PUT /webservers/:id/config": configure,
};
