// What every type that works on a machine shares: its attributes, their plan, the login, and what to say on failure.
import { type Config, Failure, type Report, UNKNOWN } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { ConnectError } from "../../ssh/errors";
import type { Caller } from "./session";
import type { machineAttributes, SshBlock } from "./ssh-block";
import { ALTERNATIVES, bothSet } from "./ssh-options";

export { noteStoredKeys, recordChangedKey } from "./changed-keys";
export { planMachine } from "./plan-machine";
export { blockOf, type Caller, isGone, keysToKeep, openSession, openStatelessSession, type Session } from "./session";
export { machineAttributes } from "./ssh-block";

type Machine = typeof machineAttributes;

export function validateSsh({ ssh }: Pick<Config<Machine>, "ssh">, report: Report<Pick<Machine, "ssh">>): void {
  if (ssh === null) report.error("Missing ssh block", 'Say where to log in, such as: ssh { host = "192.0.2.1" }');
  if (ssh === null || ssh === UNKNOWN) return;
  for (const { summary, names } of ALTERNATIVES) {
    if (names.every((name) => ssh[name] && ssh[name] !== UNKNOWN)) report.error(summary, bothSet(names));
  }
}

/** Requires exactly one of the arguments. An unknown may yet turn out null, so it is judged at apply. */
export function exactlyOne<Name extends string>(
  config: Record<Name, unknown>,
  names: Name[],
  report: Pick<Report<never>, "error">,
): void {
  const given = names.filter((name) => config[name] !== null);
  const certain = given.filter((name) => config[name] !== UNKNOWN);
  if (given.length > 0 && certain.length < 2) return;
  const found = given.length > 0 ? `It has ${certain.join(" and ")}.` : "It has none of them.";
  report.error(`Exactly one of ${names.join(", ")} is needed`, found);
}

/** Turns an error from src/ssh into a diagnostic, under a summary that says what could not be done. */
export function failure(error: unknown, summary: string, sudo = true): Failure {
  if (error instanceof Failure) return error;
  const message = messageOf(error);
  const denied =
    !sudo && !(error instanceof ConnectError) && /: (Permission denied|Operation not permitted)/.test(message);
  return new Failure(summary, denied ? `${message}\n\nIf the login may use sudo, set sudo = true.` : message);
}

/** For the `catch` of a refresh. By default even a refused login only warns, or no plan could bring in new credentials. */
export function cannotRefresh(error: unknown, summary: string, ssh: SshBlock | null, caller: Caller): void {
  caller.signal.throwIfAborted();
  const defaults = caller.provider.settings.ssh;
  const setting = ssh?.on_unreachable || (defaults !== UNKNOWN && defaults?.on_unreachable);
  if (setting === "error") {
    const advice = 'on_unreachable is "error". To go on without checking the hosts, pass -refresh=false.';
    throw new Failure(summary, `${messageOf(error)}\n\n${advice}`);
  }
  caller.warn?.(summary, `${messageOf(error)}\n\nIts state is kept as it was.`);
}

const LISTED = 20;

/** The start of a long list, and a count of the rest. */
export const abridge = (lines: readonly string[]): string[] =>
  lines.length > LISTED ? [...lines.slice(0, LISTED), `and ${lines.length - LISTED} more`] : [...lines];

export const indented = (lines: readonly string[]): string => lines.join("\n").replace(/^/gm, "  ");
