import { randomUUID } from "node:crypto";
import { checkDuration } from "../../engine/duration";
import {
  type ApplyContext,
  block,
  computed,
  type Draft,
  type Input,
  isBlank,
  isKnown,
  listOf,
  mapOf,
  nullable,
  type Observed,
  optional,
  resource,
  type State,
  string,
  UNKNOWN,
  type Value,
} from "../../framework";
import { sha256 } from "../../ssh/entry";
import { tail } from "../../ssh/tail";
import {
  checkCommands,
  commandAttributes,
  conceal,
  inlineStep,
  limited,
  runSteps,
  type Step,
  stepsOf,
  validateCommands,
} from "./commands";
import {
  blockOf,
  failure,
  indented,
  isGone,
  machineAttributes,
  openSession,
  planMachine,
  validateSsh,
} from "./machine";
import type { RemoteProvider } from "./settings";
import { bastionRecord, resolveTarget } from "./target";

const STDOUT_KIB = 256;
const timeout = (doc: string) => optional(string, doc, { check: checkDuration });

const attributes = {
  ...commandAttributes,
  triggers: optional(mapOf(nullable(string)), "Any values. When one changes, the commands run again."),
  on_destroy: optional(listOf(string), "Commands that run like `inline` when the resource is destroyed.", {
    check: checkCommands,
    local: true,
  }),
  timeouts: block(
    {
      create: timeout("The limit for the first run, such as `10m`."),
      update: timeout("The limit for a later run, by default `create`."),
      delete: timeout("The limit for `on_destroy`."),
    },
    "Time limits after which the commands are stopped. They include the time to connect. By default there are none.",
    { local: true },
  ),
  id: computed(string, "A value that changes each time the commands run."),
  stdout: computed(string, `What the last run wrote to its standard output, up to the last ${STDOUT_KIB} KiB.`),
  script_sha256: computed(nullable(string), "A digest of the scripts that ran last, and null with `inline`."),
  ...machineAttributes,
};
type Schema = typeof attributes;

export const remoteExec = resource<Schema, RemoteProvider>({
  doc: "Commands that run on a Unix host over SSH, once and then whenever they or their triggers change.",
  attributes,
  validate(config, report) {
    validateSsh(config, report);
    validateCommands(config, report);
  },

  async plan(draft, { provider }) {
    planMachine(draft, provider);
    const { prior, planned } = draft;
    const { script, scripts } = planned;
    if (script === null && scripts === null) {
      draft.set({ script_sha256: null });
      if (prior && !argumentsChanged(planned, prior, draft.changed)) draft.set({ id: prior.id, stdout: prior.stdout });
    } else if (prior && script !== UNKNOWN && isKnown(scripts)) {
      // A script may change, or come into being, before the apply. So no result that depends on one is planned.
      const digest = await stepsOf({ inline: null, script, scripts }).then(digestOf, () => undefined);
      if (digest !== prior.script_sha256) draft.set({ script_sha256: UNKNOWN });
    }
  },

  create: async (input, context) => runAll(input, await stepsOf(input), null, context),

  async update({ input, prior, changed }, context) {
    const steps = await stepsOf(input);
    const scriptsChanged = !input.inline && digestOf(steps) !== prior.script_sha256;
    if (scriptsChanged || argumentsChanged(input, prior, changed)) return runAll(input, steps, prior, context);
    const { target } = resolveTarget(blockOf(input.ssh), context.provider, prior);
    const { bastion, fingerprint = null } = target;
    const bastion_fingerprint = bastion?.fingerprint ? bastionRecord(bastion, bastion.fingerprint) : null;
    return { ...prior, host_key_fingerprint: fingerprint, bastion_fingerprint };
  },

  // What commands did cannot be read back, so a refresh does not connect.
  read: async () => ({}),

  async delete(prior, { provider, signal, warn }) {
    const { on_destroy, environment, timeouts } = prior;
    if (!on_destroy?.length) return;
    const machine = blockOf(prior.ssh).host;
    try {
      const caller = { provider, signal: limited(signal, "delete", timeouts?.delete) };
      const session = await openSession(prior.ssh, prior, "briefly", caller);
      await runSteps(session, [inlineStep("on_destroy", on_destroy)], prior);
    } catch (error) {
      if (!isGone(error)) throw failure(error, `Cannot run on_destroy on ${machine}`);
      const skipped = conceal(indented(on_destroy), environment);
      warn(`Commands were not run on ${machine}`, `${error.reason}\n\nThe destroy went on without:\n${skipped}`);
    }
  },
});

const RERUN = ["inline", "environment", "sudo", "triggers"] as const;
type Rerun = Record<(typeof RERUN)[number], Value>;

/** Writing out an empty map or `sudo = false` changes nothing about a run. */
function argumentsChanged(next: Rerun, prior: Rerun, changed: Draft<Schema>["changed"]): boolean {
  const unset = (value: Value) => value === false || isBlank(value);
  return RERUN.some((name) => changed(name) && !(unset(next[name]) && unset(prior[name])));
}

const digestOf = (steps: Step[]) => sha256(steps.map(({ body }) => sha256(Array.isArray(body) ? "" : body)).join());

async function runAll(
  input: Input<Schema>,
  steps: Step[],
  prior: State<Schema> | null,
  { provider, signal, warn }: ApplyContext<Schema, RemoteProvider>,
): Promise<Observed<Schema>> {
  const limit = prior && input.timeouts?.update ? "update" : "create";
  const stdout = tail(STDOUT_KIB * 1024);
  try {
    const caller = { provider, signal: limited(signal, limit, input.timeouts?.[limit]) };
    const session = await openSession(input.ssh, prior, "for boot", caller);
    await runSteps(session, steps, input, { stdout: stdout.push });
    if (stdout.cut()) warn("stdout was cut short", `Only the last ${STDOUT_KIB} KiB of the commands' output are kept.`);
    const script_sha256 = input.inline ? null : digestOf(steps);
    return { ...session.seen, id: randomUUID(), stdout: stdout.text(), script_sha256 };
  } catch (error) {
    throw failure(error, `Cannot run commands on ${blockOf(input.ssh).host}`);
  }
}
