import type { PrivateState } from "../../framework";
import { formatAddress } from "../../net/address";
import { withTimeout } from "../../runtime/abort";
import { ConnectError, HostKeyError } from "../../ssh/errors";
import type { Host } from "../../ssh/host";
import { hopsOf, isVerified, type SshTarget } from "../../ssh/settings";
import { BRIEF_WAIT_MS, noteFirstContact, recordChangedKey } from "./changed-keys";
import { advise, UNMATCHED_IDENTITY, unverifiedWarning } from "./login-advice";
import type { RemoteProvider } from "./settings";
import type { SshBlock } from "./ssh-block";
import { wasRebuilt } from "./successor";
import { keysOf, type Purpose, type Remembered, resolveTarget, type SeenKeys } from "./target";

/** The keys to store after a change of the `ssh` block that needs no login. */
export async function keysToKeep(ssh: SshBlock | null, prior: Remembered, provider: RemoteProvider): Promise<SeenKeys> {
  const { target } = await resolveTarget(blockOf(ssh), provider, prior, "apply");
  const keys = keysOf(target);
  // A bastion that known hosts vouch for is bound to no single key.
  return target.bastion?.known?.keys.length ? { ...keys, bastion_fingerprint: prior.bastion_fingerprint } : keys;
}

export interface Session {
  readonly host: Host;
  readonly seen: SeenKeys;
  readonly scriptPath: string | undefined;
}

export interface Caller {
  readonly provider: RemoteProvider;
  readonly signal: AbortSignal;
  readonly privateState?: PrivateState;
  warn?(summary: string, detail: string): void;
}

export function blockOf(ssh: SshBlock | null): SshBlock {
  if (!ssh) throw new Error("There is no ssh block.");
  return ssh;
}

/** Whether a destroy goes on without the machine, because it stayed silent or closed, or was rebuilt. */
export const isGone = (error: unknown): error is ConnectError =>
  error instanceof ConnectError && error.failure === "unreachable";

/** Logs in for a resource. An apply waits for a machine to boot; a refresh or a destroy does not. */
export async function openSession(
  ssh: SshBlock | null,
  prior: Remembered | null,
  purpose: Purpose,
  caller: Caller,
): Promise<Session> {
  const settings = await resolveTarget(blockOf(ssh), caller.provider, prior, purpose);
  try {
    const session = await logIn(settings, purpose, caller);
    recordChangedKey(caller.privateState, undefined);
    return session;
  } catch (error) {
    if (purpose === "refresh" && error instanceof HostKeyError) recordChangedKey(caller.privateState, error);
    if (purpose === "destroy" && prior && error instanceof ConnectError) {
      const shown = error instanceof HostKeyError ? error.offered.map(({ fingerprint }) => fingerprint) : undefined;
      // A proxy command fails in the same way whether the fault is its own or the machine is gone.
      const mayBeRebuilt = shown || (error.failure === "route" && settings.target.proxyCommand);
      if (mayBeRebuilt && wasRebuilt(prior, shown ?? [], caller)) throw new ConnectError("unreachable", error.reason);
    }
    throw withAdvice(error, settings.target, purpose, prior !== null);
  }
}

/**
 * Logs in for a type that has no state in which to record a key. A machine whose key nothing vouches for gets no
 * secret. `secret` names an argument whose value the caller would send.
 */
export async function openStatelessSession(
  ssh: SshBlock | null,
  caller: Caller,
  { sudo, secret }: { sudo?: boolean | null; secret?: string } = {},
): Promise<Session> {
  const settings = await resolveTarget(blockOf(ssh), caller.provider, null, "apply");
  const { target } = settings;
  const hops = hopsOf(target);
  for (const hop of hops.filter((one) => !isVerified(one))) {
    const hasPassword = hop.credentials.password ?? (sudo ? hop.sudoPassword : undefined);
    const withheld = (hop === target ? secret : undefined) ?? (hasPassword && "a password");
    if (!withheld) continue;
    throw new Error(
      `Nothing says which key ${formatAddress(hop)} must show, and none can be recorded here, so ${withheld} would go ` +
        `to whoever answers. Set ${hop === target ? "host_key" : "bastion_host_key"} or known_hosts_file in the ssh block.`,
    );
  }
  await noteFirstContact(target, caller);
  const session = await logIn(settings, "apply", caller).catch((error) => {
    throw withAdvice(error, target, "apply", false);
  });
  const verified = hops.map(isVerified);
  for (const hop of hopsOf(session.host.target).filter((_, depth) => !verified[depth])) {
    caller.warn?.(`The host ${formatAddress(hop)} is unverified`, unverifiedWarning(hop));
  }
  return session;
}

const withAdvice = (error: unknown, target: SshTarget, purpose: Purpose, isStored: boolean) =>
  error instanceof ConnectError
    ? new ConnectError(error.failure, error.reason, advise(error, target, purpose, isStored))
    : error;

async function logIn(settings: Awaited<ReturnType<typeof resolveTarget>>, purpose: Purpose, caller: Caller) {
  const { target, timeoutMs, scriptPath, waitsForCloudInit } = settings;
  const { signal, warn } = caller;
  const { connect } = await import("../../ssh/host");
  const { lacksAgentIdentity } = await import("../../ssh/connect/identities");
  if (warn && (await lacksAgentIdentity(target.credentials, signal))) {
    warn("agent_identity matches no key", UNMATCHED_IDENTITY);
  }
  const waitForBoot = purpose === "apply";
  const limit = waitForBoot ? timeoutMs : Math.min(timeoutMs, BRIEF_WAIT_MS);
  const waits = { waitForBoot, confirmGone: purpose === "destroy", timeoutMs: limit, slowLoginMs: timeoutMs - limit };
  const host = await connect(target, { signal, ...waits });
  if (waitForBoot && waitsForCloudInit) await awaitFirstBoot(host, caller);
  return { host, scriptPath, seen: keysOf(host.target) };
}

async function awaitFirstBoot({ target, options, address }: Host, { signal, warn }: Caller): Promise<void> {
  const { connect } = await import("../../ssh/host");
  const { waitForCloudInit } = await import("../../ssh/commands/first-boot");
  const report = await withTimeout(signal, options.timeoutMs, async (limited) => {
    try {
      return await waitForCloudInit(await connect(target, { ...options, signal: limited }));
    } catch (error) {
      if (signal.aborted || !limited.aborted) throw error;
      const seconds = options.timeoutMs / 1000;
      throw new Error(
        `cloud-init has not finished after ${seconds} s. If it needs longer, raise timeout in the ssh block.`,
      );
    }
  });
  if (report) warn?.(`cloud-init finished with problems on ${address}`, report);
}
