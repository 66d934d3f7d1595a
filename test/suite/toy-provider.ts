import { onTestFinished } from "vitest";
import { startClock } from "../support/in-process/clock";
import { schemasOf } from "../support/in-process/provider-process";
import { createTerraform } from "../support/in-process/terraform";
import { blockType, decode, encode, UNKNOWN } from "../support/in-process/values";

const text = (name, flags) => ({ name, type: Buffer.from('"string"'), ...flags });
const block = {
  attributes: [
    text("id", { computed: true }),
    text("name", { required: true }),
    text("size", { optional: true }),
    text("secret", { optional: true, writeOnly: true }),
  ],
};
const read = (encoded) => decode(blockType(block), encoded, "toy");
const fine = async () => ({});

/**
 * Terraform with a provider written straight on the protocol, so that it can break any rule. Its one type, `toy`, is
 * replaced when its name changes. `plan` and `apply` may change each answer's values, and `apply` may throw.
 */
export async function withToyProvider({ plan = (values) => values, apply = (values) => values } = {}) {
  const clock = startClock();
  onTestFinished(clock.stop);
  const log = [];
  let made = 0;
  let plans = 0;
  const launch = () => ({
    GetProviderSchema: async () => ({
      provider: { block: {} },
      resourceSchemas: { toy: { version: 0, block } },
      ephemeralResourceSchemas: { toy: { block } },
    }),
    GetResourceIdentitySchemas: async () => ({ identitySchemas: {} }),
    ValidateProviderConfig: fine,
    ConfigureProvider: fine,
    ValidateResourceConfig: fine,
    ValidateEphemeralResourceConfig: fine,
    StopProvider: fine,
    OpenEphemeralResource: async ({ config }) => ({
      result: encode({ ...read(config), id: `token-${log.push("open")}` }),
    }),
    CloseEphemeralResource: async () => void log.push("close"),
    UpgradeResourceState: async ({ rawState }) => ({ upgradedState: encode(JSON.parse(rawState.json)) }),
    ReadResource: async (request) => ({ newState: request.currentState, private: request.private }),
    async PlanResourceChange(request) {
      const proposed = read(request.proposedNewState);
      const planned = proposed && plan({ ...proposed, id: proposed.id ?? UNKNOWN, secret: null }, ++plans);
      return {
        plannedState: encode(planned),
        requiresReplace: planned && read(request.priorState) ? [{ steps: [{ attributeName: "name" }] }] : [],
        plannedPrivate: Buffer.from(`${Buffer.from(request.priorPrivate)}p`),
      };
    },
    async ApplyResourceChange(request) {
      const [prior, planned, config] = [request.priorState, request.plannedState, request.config].map(read);
      const verb = planned ? (prior ? "update" : "create") : "delete";
      log.push([verb, (planned ?? prior).name, request.plannedPrivate, config?.secret].filter(Boolean).join(" "));
      await new Promise((resolve) => setTimeout(resolve, 60_000));
      const result = planned && { ...planned, id: prior?.id ?? `id${++made}` };
      try {
        return { newState: encode(apply(result)), private: Buffer.from("A") };
      } catch ({ message }) {
        return { newState: encode(result ?? prior), diagnostics: [{ severity: 1, summary: message, detail: "" }] };
      }
    },
  });
  const tf = createTerraform({ launch, schemas: await schemasOf(launch), clock });
  /** What was applied since the last call: the verb, the name, the private data and the secret. */
  const applied = () => log.splice(0);
  return { tf, applied, sleep: clock.sleep };
}
