// What every type that works on a machine shares: its attributes, their plan, and what to say on failure.
import { type Config, computed, type Draft, Failure, nullable, type Report, string, UNKNOWN } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { ConnectError } from "../../ssh/errors";
import { DEFAULT_PORT, leadToOneAddress } from "./route";
import type { RemoteProvider } from "./settings";
import { resourceSsh } from "./ssh-block";
import { ALTERNATIVES, bothSet } from "./ssh-options";
import { isAnotherId } from "./target";

export { blockOf, type Caller, keysToKeep, openSession, type Session } from "./session";

export const machineAttributes = {
  ssh: resourceSsh,
  host_key_fingerprint: computed(nullable(string), "The fingerprint of the host key that is required from now on.", {
    changesWith: ["ssh"],
  }),
  bastion_fingerprint: computed(nullable(string), "The fingerprint of each bastion's key, followed by its address.", {
    local: true,
  }),
};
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

type MachineDraft = Pick<Draft<Machine>, "prior" | "planned" | "set" | "adopt" | "updates">;

export async function planMachine(draft: MachineDraft, provider: RemoteProvider): Promise<void> {
  const { prior, planned, set } = draft;
  const { ssh } = planned;
  const defaults = provider.settings.ssh;
  if (!prior?.ssh || !ssh || ssh === UNKNOWN) return;
  const before = prior.ssh;
  const hasBastion = defaults === UNKNOWN || [ssh, defaults].some((block) => block?.bastion_host || block?.config_file);
  if (!hasBastion && !prior.bastion_fingerprint) set({ bastion_fingerprint: null });
  else if (isAnotherId(before.bastion_id, ssh.bastion_id)) {
    // The rebuilt bastion's key is recorded at the next login. Those of the bastions before it stay.
    const kept = prior.bastion_fingerprint?.split(", ").slice(1).join(", ") || null;
    set({ bastion_fingerprint: ssh.bastion_id === UNKNOWN || draft.updates() ? UNKNOWN : kept });
  }

  const { host, port, host_id, config_file } = ssh;
  if (isAnotherId(before.host_id, host_id) || host === UNKNOWN || port === UNKNOWN) return;
  if (host === before.host && port === before.port) return draft.adopt("ssh");
  if (defaults === UNKNOWN || config_file === UNKNOWN) return;
  // Writing out the port that was in use anyway, or moving the address to an ssh config, names the same machine.
  const { port: usualPort = null, config_file: usualFile = null } = defaults ?? {};
  if (usualPort === UNKNOWN || usualFile === UNKNOWN) return;
  const now = { host, port: port ?? usualPort, file: config_file || usualFile };
  const then = { host: before.host, port: before.port ?? usualPort, file: before.config_file || usualFile };
  const same =
    now.file || then.file
      ? await leadToOneAddress(now, then)
      : now.host === then.host && (now.port ?? DEFAULT_PORT) === (then.port ?? DEFAULT_PORT);
  if (same) draft.adopt("ssh");
}

/** Whether the machine is unreachable or rebuilt, in which case a destroy goes on without it. */
export const isGone = (error: unknown): error is ConnectError =>
  error instanceof ConnectError && error.failure !== "refused";

/** Turns what the runner threw into a diagnostic, under a summary that says what could not be done. */
export function failure(error: unknown, summary: string, sudo = true): Failure {
  if (error instanceof Failure) return error;
  const message = messageOf(error);
  const denied =
    !sudo && !(error instanceof ConnectError) && /: (Permission denied|Operation not permitted)/.test(message);
  return new Failure(summary, denied ? `${message}\n\nIf the login may use sudo, set sudo = true.` : message);
}

const LISTED = 20;

/** The start of a long list, and a count of the rest. */
export const abridge = (lines: readonly string[]): string[] =>
  lines.length > LISTED ? [...lines.slice(0, LISTED), `and ${lines.length - LISTED} more`] : [...lines];

export const indented = (lines: readonly string[]): string => lines.join("\n").replace(/^/gm, "  ");
