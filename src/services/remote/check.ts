// The `check` of frostmoln_remote_exec: commands that say whether its work is still in place.
import { Failure, type ResourceContext, type Stored } from "../../framework";
import { surelySecret } from "../../ssh/commands/mask";
import { type CommandSettings, inlineStep, limited } from "./commands";
import { blockOf, cannotRefresh, openSession, type Session } from "./machine";
import { CHECK_TIMEOUT, type ExecSchema } from "./remote-exec-attributes";
import { CommandFailure, runSteps, type StepOptions } from "./run-steps";
import type { RemoteProvider } from "./settings";

type Settings = CommandSettings & { readonly check: readonly string[] | null };

/** Gives the check's failure, if it has one. A check that cannot be run at all throws instead. */
export async function runCheck(session: Session, settings: Settings, options: StepOptions = {}) {
  const { check, environment, environment_wo, sudo, sensitive_output } = settings;
  // A refresh has no write-only values, so no check gets them. It may still print one that the commands have stored.
  const secrets = [...(environment_wo ?? [])].flatMap(([name, value]) => surelySecret(value, `$${name}`));
  const steps = [inlineStep("check", check ?? [])];
  try {
    await runSteps(session, steps, { environment, sudo, sensitive_output }, { ...options, secrets });
    return undefined;
  } catch (error) {
    if (error instanceof CommandFailure) return error;
    throw error;
  }
}

export async function requireCheckToPass(session: Session, settings: Settings): Promise<void> {
  const failed = await runCheck(session, settings);
  if (failed) throw new Failure(`The commands ran on ${session.host.address}, but check fails`, failed.detail);
}

export async function refreshByCheck(
  prior: Stored<ExecSchema>,
  context: ResourceContext<ExecSchema, RemoteProvider>,
): Promise<Partial<Stored<ExecSchema>>> {
  const machine = blockOf(prior.ssh).host;
  const { readOnly } = context.provider.platform;
  if (readOnly) {
    context.warn(`check was not run on ${machine}`, `${readOnly} is set, and a command could change the host.`);
    return {};
  }
  try {
    const signal = limited(context.signal, "read", prior.timeouts?.read ?? CHECK_TIMEOUT);
    const session = await openSession(prior.ssh, prior, "refresh", { ...context, signal });
    const failed = await runCheck(session, prior);
    return { ...session.seen, check_failure: failed?.ending ?? null };
  } catch (error) {
    cannotRefresh(error, `Cannot run check on ${machine}`, prior.ssh, context);
    return {};
  }
}
