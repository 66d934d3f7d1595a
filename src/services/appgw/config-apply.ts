import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { findOperation } from "../../api/operations";
import { briefly, type Limit, pollUntil } from "../../api/poll";
import { asSentence } from "../../api/redact";
import { textOrEmpty, textOrNull } from "../../api/shapes";
import {
  allTimeouts,
  computed,
  type Input,
  mapOf,
  nullable,
  nullableString,
  number,
  required,
  string,
  UNKNOWN,
} from "../../engine";
import { checkWith } from "../../engine/check/probe";
import type { PlatformProvider } from "../../engine/platform";
import { withRefusalRules } from "../../engine/refusals";
import { timeoutsBlock, waitLimit } from "../../engine/timeouts";
import { type ApplyContext, resource } from "../../framework";
import { gatewayId } from "./common";
import { applicationGateway } from "./gateway";
import { listenersOf } from "./listener";
import { poolConflict } from "./listener-rules";
import { askIfPossible, canAsk, withApi } from "./run-step";

const timeouts = allTimeouts("2h");
const retryable = ["CONFIG_APPLY_IN_FLIGHT", "CONFIG_CHANGED_DURING_RENDER", "GATEWAY_NOT_RUNNING"].map((code) => ({
  status: 409,
  code,
}));

const attributes = {
  id: computed(string, "`{gateway_id}:{revision}`."),
  gateway_id: gatewayId,
  triggers: required(mapOf(nullable(string)), "Any change here runs the apply again. It is never sent.", {
    check: (triggers) => (triggers.size === 0 ? "Give at least one entry, such as a route's updated_at." : undefined),
  }),
  revision: computed(number, "The gateway's generation that is in use."),
  sha256: computed(string, "Hash of the configuration that was sent."),
  status: computed(string, "The gateway's `config_status`."),
  applied_at: computed(nullableString, "When the gateway confirmed it."),
  timeouts: timeoutsBlock(timeouts),
};
type Attributes = typeof attributes;

const Dispatch = v.object({ operationId: textOrNull, revision: v.nullish(v.number(), 0), sha256: textOrEmpty });

/** Waits until the gateway has taken `revision` or a later one, or has given up. */
function awaitVerdict(api: Api, id: string, revision: number, statusBefore: string, limit: Limit) {
  const sentAt = performance.now();
  let status = statusBefore;
  let hasMoved = false;
  return pollUntil(api, limit, {
    describe: () =>
      `The gateway had not confirmed revision ${revision}, and its config_status was ${status}. It may still do so; the next plan shows whether it has.`,
    async look(bounded) {
      const gateway = await applicationGateway.get(bounded, { id });
      status = gateway.shown.config_status ?? "";
      if (status === "applied") return (gateway.shown.config_revision ?? -1) >= revision ? gateway : undefined;
      hasMoved ||= status !== statusBefore;
      // The failure of the apply before this one may show for a moment more.
      const isOurs = hasMoved || performance.now() - sentAt > briefly(limit).ms / 2;
      return (status === "failed" || status === "unknown") && isOurs ? gateway : undefined;
    },
  });
}

async function failure(api: Api, status: string, detail: string, operationId: string | null) {
  const operation = operationId ? await findOperation(api, operationId).catch(() => null) : null;
  const reasons = [...new Set([detail, operation?.error])].map((reason) => (reason ? ` ${asSentence(reason)}` : ""));
  return new ApiError(
    status === "failed"
      ? `The gateway refused the configuration.${reasons.join("")} The old one still serves. Mend the cause, and apply again.`
      : `The gateway gave no verdict, so it is not known which configuration serves.${reasons.join("")} Apply again.`,
  );
}

/** Adds a cause that the platform's own words may not name. */
async function withKnownCause(error: unknown, api: Api, id: string): Promise<unknown> {
  if (!(error instanceof ApiError) || error.facts.outcomeUnknown) return error;
  const listeners = await listenersOf(id, api).catch(() => []);
  const conflict = listeners.map((one) => poolConflict(one, listeners)).find(Boolean);
  return conflict ? error.with(conflict) : error;
}

function run(verb: "create" | "update", input: Input<Attributes>, context: ApplyContext<Attributes, PlatformProvider>) {
  const { gateway_id: id } = input;
  const limit = waitLimit(timeouts, verb, input);
  return withApi(context, `Cannot apply the configuration of the application gateway ${id}`, async (api) => {
    const before = await applicationGateway.get(api, { id });
    const path = `${applicationGateway.pathOf({ id })}/config/apply`;
    const patient = withRefusalRules(api, { retryable, timeouts }, input, () => limit);
    const reply = await patient.send({ method: "POST", path, repeatable: true }).catch(async (error: unknown) => {
      throw await withKnownCause(error, api, id);
    });
    const { operationId, ...sent } = reply.parse(Dispatch);
    context.save({ ...sent, id: `${id}:${sent.revision}`, status: "applying", applied_at: null });

    const { shown, extra } = await awaitVerdict(api, id, sent.revision, before.shown.config_status ?? "", limit);
    const status = shown.config_status ?? "";
    if (status !== "applied") {
      context.save({ status });
      throw await withKnownCause(await failure(api, status, shown.config_detail ?? "", operationId), api, id);
    }
    const revision = shown.config_revision ?? sent.revision;
    if (revision > sent.revision) {
      context.warn(
        "The gateway runs a later configuration",
        `Revision ${sent.revision} was sent, and another apply has brought it to ${revision}, which includes it.`,
      );
    }
    return { id: `${id}:${revision}`, revision, sha256: sent.sha256, status, applied_at: extra.configAppliedAt };
  });
}

export const configApply = resource<Attributes, PlatformProvider>({
  doc: "Puts the stored configuration of an application gateway to work, and waits until the gateway confirms it.",
  notes: `Put the \`updated_at\` of each listener, route, pool, backend and certificate into \`triggers\`, and for a health check, its arguments. That makes the apply run after them, and again whenever one changes.

It is also planned whenever the gateway has stored changes that are not in use. Terraform deletes a route or a backend after it has run this resource, so a removal takes two applies.

Destroying it changes nothing on the gateway.`,
  version: 1,
  attributes,
  async plan({ prior, changed, set }, context) {
    // Terraform plans an update again during apply, when this answer could differ and make the two plans disagree.
    if (!prior || changed("triggers") || changed("gateway_id") || changed("timeouts")) return;
    const gateway = await askIfPossible(context, (api) => applicationGateway.find(api, { id: prior.gateway_id }));
    if (!gateway) return;
    const { config_status, config_generation, config_revision } = gateway.shown;
    if (config_status === "applied" && config_revision === config_generation) return;
    set({ id: UNKNOWN });
    context.warn(
      `The configuration of the application gateway "${gateway.name}" will be applied again`,
      `It has stored generation ${config_generation}, runs ${config_revision ?? "none"}, and its config_status is ${config_status}. This also puts changes to work that were made outside Terraform.`,
    );
  },
  create: (input, context) => run("create", input, context),
  update: ({ input }, context) => run("update", input, context),
  async read(prior, context) {
    if (!canAsk(context)) return prior;
    const gateway = await withApi(context, `Cannot read the application gateway ${prior.gateway_id}`, (api) =>
      applicationGateway.find(api, { id: prior.gateway_id }),
    );
    if (!gateway) return null;
    const { config_status, config_revision } = gateway.shown;
    const applied_at = gateway.extra.configAppliedAt ?? undefined;
    return { status: config_status, revision: config_revision ?? undefined, applied_at };
  },
  async delete(_, { warn }) {
    warn("The gateway keeps its configuration", "A config apply cannot be undone, so it has only left the state.");
  },
});

checkWith(configApply, { reads: ["frostmoln_application_gateway"] });
