import { randomUUID } from "node:crypto";
import {
  type ApplyContext,
  type Draft,
  type Input,
  isBlank,
  isKnown,
  type MoveSource,
  type Observed,
  type Report,
  resource,
  type State,
  UNKNOWN,
  type Value,
} from "../../framework";
import { sha256 } from "../../ssh/files/entry";
import { tail } from "../../ssh/tail";
import { inlineStep, limited, type Step, stepsOf } from "./commands";
import {
  blockOf,
  failure,
  isGone,
  keysToKeep,
  noteStoredKeys,
  openSession,
  planMachine,
  recordChangedKey,
} from "./machine";
import { cannotPin, checkPinned, readForPlan } from "./pinning";
import { type ExecSchema, execAttributes, STDOUT_KIB, validateExec } from "./remote-exec-attributes";
import type { RemoteProvider } from "./settings";

type Context = ApplyContext<ExecSchema, RemoteProvider>;

// Provisioners leave nothing in state, so a moved object has no ssh block. Its first update only takes the arguments.
const move: MoveSource["move"] = ({ id }) => ({ id, stdout: "" });
const wasMoved = (prior: State<ExecSchema>) => prior.ssh === null;

export const remoteExec = resource<ExecSchema, RemoteProvider>({
  doc: "Commands that run on a Unix host over SSH, once and then whenever they or their triggers change, or their check fails.",
  attributes: execAttributes,
  validate: validateExec,
  movesFrom: [
    { provider: "hashicorp/null", typeName: "null_resource", move },
    { provider: "builtin/terraform", typeName: "terraform_data", move },
  ],

  async plan(draft, context) {
    await planMachine(draft, context);
    const { prior, planned } = draft;
    const digest = await plannedDigest(draft, context.warn);
    const unchanged = digest === prior?.script_sha256;
    // Unless it is pinned, a script may change before the apply. So no result that depends on one is planned.
    const certain = digest === null || planned.pin_source === true;
    if (certain || !unchanged) draft.set({ script_sha256: certain ? digest : UNKNOWN });
    draft.set({ check_failure: null });
    if (!prior) return;
    if (wasMoved(prior)) draft.adopt("ssh");
    const mayRun = argumentsChanged(planned, prior, draft.changed) || needsCheck(planned, draft.changed);
    if (wasMoved(prior) || (certain && unchanged && !mayRun)) {
      const { sensitive_output } = planned;
      draft.set({ id: prior.id, exit_code: prior.exit_code });
      if (sensitive_output !== UNKNOWN) draft.set(placeOutput(outputOf(prior), sensitive_output));
    }
  },

  create: async (input, context) => runAll(input, await pinnedSteps(input, context), null, "unless done", context),

  async update({ input, prior, changed }, context) {
    const steps = await pinnedSteps(input, context);
    const script_sha256 = digestOf(input, steps);
    const stale = script_sha256 !== prior.script_sha256 || argumentsChanged(input, prior, changed);
    if (!wasMoved(prior) && (stale || needsCheck(input, changed))) {
      return runAll(input, steps, prior, stale ? "always" : "unless done", context);
    }
    return { ...withoutRun(input, steps, prior), ...(await keysToKeep(input.ssh, prior, context.provider)) };
  },

  async read(prior, context) {
    await noteStoredKeys(prior, context);
    if (prior.check?.length) return (await import("./check")).refreshByCheck(prior, context);
    // Nothing else says what the commands did, so this refresh does not connect, and sees no key.
    recordChangedKey(context.privateState, undefined);
    return {};
  },

  async delete(prior, { provider, privateState, signal, warn }) {
    const { on_destroy, environment, sudo, sensitive_output, timeouts } = prior;
    if (!on_destroy?.length) return;
    const machine = blockOf(prior.ssh).host;
    try {
      const caller = { provider, privateState, warn, signal: limited(signal, "delete", timeouts?.delete) };
      const session = await openSession(prior.ssh, prior, "destroy", caller);
      const { runSteps } = await import("./run-steps");
      await runSteps(
        session,
        [inlineStep("on_destroy", on_destroy)],
        { environment, sudo, sensitive_output },
        { subject: prior.id ?? undefined, warn },
      );
    } catch (error) {
      if (!isGone(error)) throw failure(error, `Cannot run on_destroy on ${machine}`);
      warn(`Commands were not run on ${machine}`, `${error.reason}\n\nThe destroy went on without on_destroy.`);
    }
  },
});

const RERUN = ["inline", "environment", "environment_wo_version", "sudo", "triggers"] as const;
type Rerun = Record<(typeof RERUN)[number], Value>;

/** Writing out an empty map or `sudo = false` changes nothing about a run. */
function argumentsChanged(next: Rerun, prior: Rerun, changed: Draft<ExecSchema>["changed"]): boolean {
  const unset = (value: Value) => value === false || isBlank(value);
  return RERUN.some((name) => changed(name) && !(unset(next[name]) && unset(prior[name])));
}

/** Whether the check has failed or is another. The apply then runs it, and the commands only if it fails. */
const needsCheck = ({ check }: { check: Value }, changed: Draft<ExecSchema>["changed"]) =>
  !isBlank(check) && (changed("check") || changed("check_failure"));

const digestOf = ({ inline }: Pick<Input<ExecSchema>, "inline">, steps: Step[]) =>
  inline ? null : sha256(steps.map(({ body }) => sha256(Array.isArray(body) ? "" : body)).join());

async function plannedDigest({ planned }: Draft<ExecSchema>, warn: Report<never>["warn"]) {
  const { script, scripts } = planned;
  const pinned = planned.pin_source === true;
  if (script === null && scripts === null) return null;
  if (script === UNKNOWN || !isKnown(scripts)) {
    if (pinned) throw cannotPin(script === UNKNOWN ? "script" : "scripts");
    return UNKNOWN;
  }
  const local = { inline: null, script, scripts };
  const steps = await readForPlan(stepsOf(local), pinned, warn);
  return steps ? digestOf(local, steps) : UNKNOWN;
}

async function pinnedSteps(input: Input<ExecSchema>, { planned }: Context): Promise<Step[]> {
  const steps = await stepsOf(input);
  if (input.pin_source) checkPinned(planned.script_sha256, digestOf(input, steps));
  return steps;
}

const outputOf = ({ stdout, sensitive_stdout }: State<ExecSchema>) => stdout ?? sensitive_stdout;
const placeOutput = (text: string | null, sensitive: boolean | null) => ({
  stdout: sensitive ? null : text,
  sensitive_stdout: sensitive ? text : null,
});

/** The results of the last run, if there was one. */
const withoutRun = (input: Input<ExecSchema>, steps: Step[], prior: State<ExecSchema> | null) => ({
  ...placeOutput(prior ? outputOf(prior) : "", input.sensitive_output),
  id: prior?.id ?? randomUUID(),
  exit_code: prior?.exit_code ?? null,
  script_sha256: digestOf(input, steps),
  check_failure: null,
});

async function runAll(
  input: Input<ExecSchema>,
  steps: Step[],
  prior: State<ExecSchema> | null,
  when: "always" | "unless done",
  { provider, signal, warn }: Context,
): Promise<Observed<ExecSchema>> {
  const limit = prior && input.timeouts?.update ? "update" : "create";
  const stdout = tail(STDOUT_KIB * 1024);
  try {
    const caller = { provider, warn, signal: limited(signal, limit, input.timeouts?.[limit]) };
    const session = await openSession(input.ssh, prior, "apply", caller);
    const { runSteps } = await import("./run-steps");
    const checks = input.check?.length ? await import("./check") : undefined;
    const options = { subject: prior?.id, warn };
    if (checks && when === "unless done") {
      // A run whose connection broke may still be going on, and its work be half done.
      const failed = await checks.runCheck(session, input, { ...options, after: steps });
      if (!failed) return { ...session.seen, ...withoutRun(input, steps, prior) };
    }
    const exit_code = await runSteps(session, steps, input, { ...options, result: stdout.push });
    await checks?.requireCheckToPass(session, input);
    if (stdout.cut()) warn("stdout was cut short", `Only the last ${STDOUT_KIB} KiB of the commands' output are kept.`);
    const output = placeOutput(stdout.text(), input.sensitive_output);
    const script_sha256 = digestOf(input, steps);
    return { ...session.seen, ...output, id: randomUUID(), exit_code, script_sha256, check_failure: null };
  } catch (error) {
    throw failure(error, `Cannot run commands on ${blockOf(input.ssh).host}`);
  }
}
