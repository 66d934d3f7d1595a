import {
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
import { silenceRemovals } from "./removal-warnings";
import { configApplyPatience, sendConfig } from "./send-config";
import { isInUse, warnIfNotInUse } from "./unused-changes";

const attributes = {
  id: outcome(string, "`{gateway_id}:{revision}`."),
  gateway_id: gatewayId,
  triggers: required(
    mapOf(nullable(string)),
    "Any values. When one changes, the config apply runs again. They are never sent to the platform.",
    {
      check: (triggers) => (triggers.size === 0 ? "Give at least one entry, such as a route's updated_at." : undefined),
    },
  ),
  revision: outcome(number, "The `config_generation` that the gateway now runs."),
  sha256: outcome(string, "Hash of the configuration that was sent."),
  status: outcome(string, "The gateway's `config_status`."),
  applied_at: outcome(nullableString, "Time when the gateway confirmed the configuration."),
};
type Attributes = typeof attributes;

async function applyConfig({ gateway_id: id }: Input<Attributes>, { api, limit, save, warn }: Running<Attributes>) {
  const { sent, gateway } = await sendConfig(api, id, limit(), (sent, status) =>
    save({ ...sent, id: `${id}:${sent.revision}`, status, applied_at: null }),
  );
  const revision = gateway.shown.config_revision ?? sent.revision;
  if (revision > sent.revision) {
    warn(
      `The application gateway "${gateway.name}" runs a later configuration`,
      `Revision ${sent.revision} was sent, and another apply has brought it to ${revision}, which includes it.`,
    );
  }
  return { ...sent, id: `${id}:${revision}`, revision, status: "applied", applied_at: gateway.extra.configAppliedAt };
}

const step = run({
  noun: "config apply",
  nameAttribute: "gateway_id",
  doc: "Loads the stored configuration of an application gateway into the running gateway, and waits until the gateway confirms it.",
  notes: `Use it to choose the moment at which changes reach traffic. With \`apply_gateway_changes = true\` on the provider you do not need it.

Put the \`updated_at\` of each listener, route, pool, backend and certificate into \`triggers\`, and for a health check, its arguments. The config apply then runs after them, and again whenever one is changed or removed.

It is also planned whenever the gateway has stored changes that are not in use. Under \`create_before_destroy\`, Terraform deletes the old object only after it has run this resource, so the removal reaches traffic with a second apply.

Destroying it changes nothing on the gateway.`,
  attributes,
  ...configApplyPatience,
  async plan({ prior, changed, set, ask }) {
    // Terraform plans an update again during apply, when this answer could differ and make the two plans disagree.
    if (!prior || changed("triggers") || changed("gateway_id") || changed("timeouts")) return;
    const gateway = await ask((api) => applicationGateway.find(api, { id: prior.gateway_id }));
    if (gateway && !isInUse(gateway.shown)) set({ id: UNKNOWN });
  },
  run: applyConfig,
  async observe(prior, reading) {
    const gateway = await applicationGateway.find(reading.api, { id: prior.gateway_id });
    if (!gateway) return null;
    warnIfNotInUse(gateway.id, gateway.shown, reading);
    const { config_status, config_revision } = gateway.shown;
    const applied_at = gateway.extra.configAppliedAt ?? undefined;
    return { status: config_status, revision: config_revision ?? undefined, applied_at };
  },
});

export const configApply: typeof step = {
  ...step,
  delete(prior, context) {
    silenceRemovals(prior.gateway_id, context.provider);
    return step.delete(prior, context);
  },
};

checkWith(configApply, { reads: ["frostmoln_application_gateway"] });
