// One config apply: sends a gateway's stored configuration to work, and waits for the gateway's verdict.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { change } from "../../api/change";
import { findOperation } from "../../api/operations";
import type { Limit } from "../../api/poll";
import { asSentence, excerpt } from "../../api/redact";
import { textOrEmpty, textOrNull } from "../../api/shapes";
import { allTimeouts } from "../../engine";
import { applicationGateway } from "./gateway";
import { listener, listenersOf } from "./listener";
import { poolConflict } from "./listener-rules";
import { route } from "./route";
import { HEADER_MAPS } from "./route-headers";

/** The platform itself waits two hours for the gateway. */
export const configApplyPatience = {
  timeouts: allTimeouts("2h"),
  retries: ["CONFIG_APPLY_IN_FLIGHT", "CONFIG_CHANGED_DURING_RENDER", "GATEWAY_NOT_RUNNING"].map((code) => ({ code })),
};

const Dispatch = v.object({ operationId: textOrNull, revision: v.nullish(v.number(), 0), sha256: textOrEmpty });

const WITHHELD =
  "Its own words are not shown here, since they may quote a route's secret headers. They are in the portal, and in the gateway's config_detail.";

/** The values of headers belong to other resources, so nothing here could redact them. True if that is not known. */
async function hasSecretHeaders(api: Api, gateway_id: string): Promise<boolean> {
  try {
    const listeners = await listener.findAll(api, { gateway_id });
    const routes = await Promise.all(listeners.map(({ id }) => route.findAll(api, { gateway_id, listener_id: id })));
    return routes.flat().some(({ extra }) => HEADER_MAPS.some((name) => extra[name].size > 0));
  } catch {
    return true;
  }
}

async function explainFailure(api: Api, id: string, status: string, detail: string, operationId: string | null) {
  const operation = operationId ? await findOperation(api, operationId).catch(() => null) : null;
  const said = [...new Set([detail, operation?.error])].flatMap((reason) => reason || []);
  const isWithheld = said.length > 0 && (await hasSecretHeaders(api, id));
  const reasons = (isWithheld ? [WITHHELD] : said).map(
    (reason) => ` ${asSentence(excerpt(reason.replace(/-----BEGIN.*/s, "…")))}`,
  );
  return status === "failed"
    ? `The gateway refused the configuration.${reasons.join("")} The old one still serves. Fix the cause, and apply again.`
    : `The gateway gave no verdict, so it is not known which configuration serves.${reasons.join("")} Apply again.`;
}

/** Adds a cause that the platform's own words may not name. */
async function withKnownCause(error: unknown, api: Api, id: string): Promise<unknown> {
  if (!(error instanceof ApiError) || error.facts.outcomeUnknown) return error;
  const listeners = await listenersOf(id, api).catch(() => []);
  const conflict = listeners.map((one) => poolConflict(one, listeners)).find(Boolean);
  const { status = 0, code } = error.facts;
  const isWithheld = [400, 422].includes(status) && (await hasSecretHeaders(api, id));
  const shown = isWithheld
    ? new ApiError(`The platform refused the configuration with HTTP ${status} ${code ?? ""}. ${WITHHELD}`)
    : error;
  return conflict ? shown.with(conflict) : shown;
}

type OnStatus = (sent: { revision: number; sha256: string }, status: string) => void;

async function sendAndAwaitVerdict(api: Api, id: string, limit: Limit, onStatus: OnStatus) {
  let gateway = await applicationGateway.get(api, { id });
  const statusBefore = gateway.shown.config_status;
  const path = `${applicationGateway.pathOf({ id })}/config/apply`;
  const { operationId, ...sent } = (await api.send({ method: "POST", path, repeatable: true })).parse(Dispatch);
  onStatus(sent, "applying");

  await change(api, limit, {
    what: `the gateway to confirm revision ${sent.revision}. It may still do so, and the next plan shows whether it has`,
    async read(bounded) {
      gateway = await applicationGateway.get(bounded, { id });
      return { ...gateway.shown, status: gateway.shown.config_status ?? "" };
    },
    hasBegun: ({ status }) => status !== statusBefore,
    isDone: ({ status, config_revision }) => status === "applied" && (config_revision ?? -1) >= sent.revision,
    async failure({ status, config_detail }) {
      if (status !== "failed" && status !== "unknown") return undefined;
      onStatus(sent, status);
      return explainFailure(api, id, status, config_detail ?? "", operationId);
    },
  });
  return { sent, gateway };
}

/** `api` must follow `configApplyPatience`. */
export const sendConfig = (api: Api, id: string, limit: Limit, onStatus: OnStatus = () => {}) =>
  sendAndAwaitVerdict(api, id, limit, onStatus).catch(async (error: unknown) => {
    throw await withKnownCause(error, api, id);
  });
