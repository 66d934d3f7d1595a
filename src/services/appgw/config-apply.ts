import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { change } from "../../api/change";
import { findOperation } from "../../api/operations";
import { asSentence, excerpt } from "../../api/redact";
import { textOrEmpty, textOrNull } from "../../api/shapes";
import {
  allTimeouts,
  checkWith,
  type Input,
  mapOf,
  nullable,
  nullableString,
  number,
  outcome,
  type Running,
  required,
  run,
  string,
  UNKNOWN,
} from "../../engine";
import { gatewayId } from "./common";
import { applicationGateway } from "./gateway";
import { listener, listenersOf } from "./listener";
import { poolConflict } from "./listener-rules";
import { route } from "./route";
import { HEADER_MAPS } from "./route-headers";

const attributes = {
  id: outcome(string, "`{gateway_id}:{revision}`."),
  gateway_id: gatewayId,
  triggers: required(mapOf(nullable(string)), "Any change here runs the apply again. It is never sent.", {
    check: (triggers) => (triggers.size === 0 ? "Give at least one entry, such as a route's updated_at." : undefined),
  }),
  revision: outcome(number, "The gateway's generation that is in use."),
  sha256: outcome(string, "Hash of the configuration that was sent."),
  status: outcome(string, "The gateway's `config_status`."),
  applied_at: outcome(nullableString, "When the gateway confirmed it."),
};
type Attributes = typeof attributes;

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

async function applyConfig({ gateway_id: id }: Input<Attributes>, { api, limit, save, warn }: Running<Attributes>) {
  let gateway = await applicationGateway.get(api, { id });
  const statusBefore = gateway.shown.config_status;
  const path = `${applicationGateway.pathOf({ id })}/config/apply`;
  const { operationId, ...sent } = (await api.send({ method: "POST", path, repeatable: true })).parse(Dispatch);
  save({ ...sent, id: `${id}:${sent.revision}`, status: "applying", applied_at: null });

  await change(api, limit(), {
    what: `the gateway to confirm revision ${sent.revision}. It may still do so, and the next plan shows whether it has`,
    async read(bounded) {
      gateway = await applicationGateway.get(bounded, { id });
      return { ...gateway.shown, status: gateway.shown.config_status ?? "" };
    },
    hasBegun: ({ status }) => status !== statusBefore,
    isDone: ({ status, config_revision }) => status === "applied" && (config_revision ?? -1) >= sent.revision,
    async failure({ status, config_detail }) {
      if (status !== "failed" && status !== "unknown") return undefined;
      save({ status });
      return explainFailure(api, id, status, config_detail ?? "", operationId);
    },
  });
  const revision = gateway.shown.config_revision ?? sent.revision;
  if (revision > sent.revision) {
    warn(
      "The gateway runs a later configuration",
      `Revision ${sent.revision} was sent, and another apply has brought it to ${revision}, which includes it.`,
    );
  }
  return { ...sent, id: `${id}:${revision}`, revision, status: "applied", applied_at: gateway.extra.configAppliedAt };
}

export const configApply = run({
  noun: "config apply",
  nameAttribute: "gateway_id",
  doc: "Puts the stored configuration of an application gateway to work, and waits until the gateway confirms it.",
  notes: `Put the \`updated_at\` of each listener, route, pool, backend and certificate into \`triggers\`, and for a health check, its arguments. That makes the apply run after them, and again whenever one changes.

It is also planned whenever the gateway has stored changes that are not in use. Terraform deletes a route or a backend after it has run this resource, so a removal takes two applies.

Destroying it changes nothing on the gateway.`,
  attributes,
  timeouts: allTimeouts("2h"),
  retries: ["CONFIG_APPLY_IN_FLIGHT", "CONFIG_CHANGED_DURING_RENDER", "GATEWAY_NOT_RUNNING"].map((code) => ({ code })),
  async plan({ prior, changed, set, ask, warn }) {
    // Terraform plans an update again during apply, when this answer could differ and make the two plans disagree.
    if (!prior || changed("triggers") || changed("gateway_id") || changed("timeouts")) return;
    const gateway = await ask((api) => applicationGateway.find(api, { id: prior.gateway_id }));
    if (!gateway) return;
    const { config_status, config_generation, config_revision } = gateway.shown;
    if (config_status === "applied" && config_revision === config_generation) return;
    set({ id: UNKNOWN });
    warn(
      `The configuration of the application gateway "${gateway.name}" will be applied again`,
      `It has stored generation ${config_generation}, runs ${config_revision ?? "none"}, and its config_status is ${config_status}. This also puts changes to work that were made outside Terraform.`,
    );
  },
  run: (input, running) =>
    applyConfig(input, running).catch(async (error: unknown) => {
      throw await withKnownCause(error, running.api, input.gateway_id);
    }),
  async observe(prior, { api }) {
    const gateway = await applicationGateway.find(api, { id: prior.gateway_id });
    if (!gateway) return null;
    const { config_status, config_revision } = gateway.shown;
    const applied_at = gateway.extra.configAppliedAt ?? undefined;
    return { status: config_status, revision: config_revision ?? undefined, applied_at };
  },
  delete(_, { warn }) {
    warn("The gateway keeps its configuration", "A config apply cannot be undone, so it has only left the state.");
  },
});

checkWith(configApply, { reads: ["frostmoln_application_gateway"] });
