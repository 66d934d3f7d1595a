// What every type that works on a machine shares: its attributes, their plan, logging in, and what to say on failure.
import { type Config, computed, type Draft, Failure, nullable, type Report, string, UNKNOWN } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { ConnectError, HostKeyError } from "../../ssh/errors";
import type { Host } from "../../ssh/host";
import { formatAddress } from "../../ssh/settings";
import type { RemoteProvider } from "./settings";
import { resourceSsh, type SshBlock } from "./ssh-block";
import { bastionRecord, DEFAULT_PORT, resolveTarget, type SeenKeys } from "./target";

export const machineAttributes = {
  ssh: resourceSsh,
  host_key_fingerprint: computed(nullable(string), "The fingerprint of the host key that is required from now on.", {
    changesWith: ["ssh"],
  }),
  bastion_fingerprint: computed(nullable(string), "The fingerprint of the bastion's key, followed by its address."),
};
type Machine = typeof machineAttributes;

/** How long a refresh or a destroy waits for a machine that may be gone. */
const BRIEF_WAIT_MS = 8_000;

export function validateSsh({ ssh }: Pick<Config<Machine>, "ssh">, report: Report<Pick<Machine, "ssh">>): void {
  if (ssh === null) report.error("Missing ssh block", 'Say where to log in, such as: ssh { host = "192.0.2.1" }');
  if (ssh === null || ssh === UNKNOWN) return;
  if ([ssh.private_key, ssh.private_key_path].every((value) => value && value !== UNKNOWN)) {
    report.error("Two private keys", "The ssh block sets both private_key and private_key_path. Keep one.");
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

type MachineDraft = Pick<Draft<Machine>, "prior" | "planned" | "set" | "adopt">;

export function planMachine({ prior, planned: { ssh }, set, adopt }: MachineDraft, provider: RemoteProvider): void {
  const defaults = provider.settings.ssh;
  if (!prior?.ssh || !ssh || ssh === UNKNOWN || defaults === UNKNOWN) return;
  // Writing out the port that was in use anyway, or leaving it to the default, names the same machine.
  const usual = defaults?.port ?? DEFAULT_PORT;
  const port = ssh.port ?? usual;
  if (ssh.host === prior.ssh.host && port !== UNKNOWN && port === (prior.ssh.port ?? usual)) adopt("ssh");
  if (!ssh.bastion_host && !defaults?.bastion_host && !prior.bastion_fingerprint) set({ bastion_fingerprint: null });
}

export interface Session {
  readonly host: Host;
  readonly seen: SeenKeys;
  readonly scriptPath: string | undefined;
}

export interface Caller {
  readonly provider: RemoteProvider;
  readonly signal: AbortSignal;
}

export function blockOf(ssh: SshBlock | null): SshBlock {
  if (!ssh) throw new Error("There is no ssh block.");
  return ssh;
}

/** Logs in. An apply waits for a machine to boot; a refresh or a destroy does not. */
export async function openSession(
  ssh: SshBlock | null,
  seen: SeenKeys | null,
  wait: "for boot" | "briefly",
  { provider, signal }: Caller,
): Promise<Session> {
  const { target, timeoutMs, scriptPath } = resolveTarget(blockOf(ssh), provider, seen);
  const { connect } = await import("../../ssh/host");
  const waitForBoot = wait === "for boot";
  try {
    const limit = waitForBoot ? timeoutMs : Math.min(timeoutMs, BRIEF_WAIT_MS);
    const host = await connect(target, { signal, waitForBoot, timeoutMs: limit });
    const bastion = target.bastion && host.bastionFingerprint && bastionRecord(target.bastion, host.bastionFingerprint);
    return { host, scriptPath, seen: { host_key_fingerprint: host.fingerprint, bastion_fingerprint: bastion || null } };
  } catch (error) {
    if (!(error instanceof ConnectError)) throw error;
    const isBastion = error instanceof HostKeyError && target.bastion !== undefined && !error.target.bastion;
    throw new ConnectError(error.failure, error.reason, advice(error, isBastion));
  }
}

function advice(error: ConnectError, isBastion: boolean): string {
  if (error.failure === "refused") return "Check the user and the credentials in the ssh block.";
  if (!(error instanceof HostKeyError)) return "Check the address, and that a firewall lets SSH through.";
  return (
    `If ${formatAddress(error.target)} was rebuilt, check its new key, then set ` +
    `${isBastion ? "bastion_host_key" : "host_key"} = "${error.offered[0]}" in the ssh block. ` +
    "Where no key is pinned, `terraform apply -replace=<this resource>` also forgets the old one."
  );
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
