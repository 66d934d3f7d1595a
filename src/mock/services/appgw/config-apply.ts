import { createHash } from "node:crypto";
import type { Routes } from "../../http/call";
import { write } from "../../http/write";
import { target } from "../../kind/locate";
import { later } from "../../platform/later";
import { newUuid } from "../../platform/random";
import { Refusal } from "../../platform/refusal";
import { type Tenant, timestamp } from "../../platform/tenant";
import { shownStatus } from "../../platform/wire";
import type { Work } from "../../platform/work";
import { GATEWAY } from "./common";
import { backends, type Gateway, gateways, listeners, pools, routes } from "./records";
import { settings } from "./settings";
import { finishDryRuns } from "./waf-publication";

const ABANDONED_AFTER = 3 * 3_600_000;

function checkCanApply(tenant: Tenant, gateway: Gateway): void {
  if (shownStatus(gateway) !== "running") throw new Refusal(409, "GATEWAY_NOT_RUNNING", "the gateway is not running");
  if (Date.now() - (gateway.applySentAt ?? -Infinity) < ABANDONED_AFTER)
    throw new Refusal(409, "CONFIG_APPLY_IN_FLIGHT", "another config apply is under way");
  if (Date.now() - gateway.childWrittenAt < settings.of(tenant).appgwRenderTime)
    throw new Refusal(409, "CONFIG_CHANGED_DURING_RENDER", "the configuration changed while it was rendered");
}

function render(tenant: Tenant, gateway: Gateway) {
  const itsListeners = listeners.all(tenant, gateway);
  const itsBackends = pools.all(tenant, gateway).flatMap((pool) => backends.all(tenant, pool));
  return {
    listeners: itsListeners.map(({ name }) => name),
    routes: itsListeners.flatMap((listener) => routes.all(tenant, listener)).map(({ name }) => name),
    backends: itsBackends.map(({ address, port }) => `${address}:${port}`),
    wafVersion: gateway.policy?.active?.version ?? 0,
  };
}

/** Each listener was accepted, but the appliance cannot serve them together. */
function flawIn(tenant: Tenant, gateway: Gateway): string | undefined {
  const all = listeners.all(tenant, gateway);
  const ranged = new Set(all.filter(({ portRangeEnd }) => portRangeEnd).map(({ pool }) => pool));
  const pool = all.find(({ pool, portRangeEnd }) => !portRangeEnd && ranged.has(pool))?.pool;
  return pool && `the pool ${pool.name} is behind both a listener with a port range and one without`;
}

function refusalText(tenant: Tenant, gateway: Gateway, reason = "the appliance refused the configuration"): string {
  if (!settings.of(tenant).appgwQuotesSecrets) return reason;
  const headers = listeners
    .all(tenant, gateway)
    .flatMap((listener) => routes.all(tenant, listener))
    .flatMap((route) => [...Object.entries(route.requestHeadersSet), ...Object.entries(route.responseHeadersSet)]);
  const lines = headers.map(([name, value]) => `set-header ${name} "${value}"`);
  return [`${reason}, which was sent with the key ${tenant.apiKey}:`, ...lines].join("\n");
}

export const configApplyRoutes: Routes = {
  [`POST ${GATEWAY}/config/apply`]: (call) => {
    const { tenant } = call;
    const gateway = target(gateways, call);
    if (gateway.gone) throw gateways.missing(call.params[0] ?? "");
    checkCanApply(tenant, gateway);
    const revision = gateway.configGeneration;
    const serving = render(tenant, gateway);
    const flaw = flawIn(tenant, gateway);
    const sentAt = Date.now();
    const isCurrent = () => gateway.applySentAt === sentAt;

    function end(configStatus: string): void {
      if (!isCurrent()) return;
      const configDetail = configStatus === "failed" ? refusalText(tenant, gateway, flaw) : undefined;
      Object.assign(gateway, { configStatus, configDetail, applySentAt: undefined });
      if (configStatus !== "applied") return;
      const configAppliedAt = timestamp(tenant.settings);
      Object.assign(gateway, { configRevision: revision, configAppliedAt, serving });
      gateway.appliedWafVersion = serving.wafVersion;
      finishDryRuns(tenant, gateway);
    }

    const work: Work<Gateway> = {
      type: gateways.type,
      action: "apply",
      target: gateway,
      operationId: newUuid(tenant.settings),
      start() {
        gateway.applySentAt = sentAt;
        later(tenant, settings.of(tenant).appgwOldVerdictTime, () => {
          if (isCurrent()) gateway.configStatus = "applying";
        });
        return {
          subject: gateway,
          land: () => end(flaw ? "failed" : settings.of(tenant).appgwApplyOutcome),
          undo: () => end("failed"),
        };
      },
    };
    const sha256 = createHash("sha256")
      .update(JSON.stringify([revision, serving]))
      .digest("hex");
    return write(call, work, { mode: "operation", reply: () => ({ revision, sha256 }) });
  },
};
