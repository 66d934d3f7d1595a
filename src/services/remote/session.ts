import { withTimeout } from "../../runtime/abort";
import { ConnectError } from "../../ssh/errors";
import type { Host } from "../../ssh/host";
import { hopsOf, type Target } from "../../ssh/settings";
import { advise, UNMATCHED_IDENTITY } from "./login-advice";
import type { RemoteProvider } from "./settings";
import type { SshBlock } from "./ssh-block";
import { keysOf, type Remembered, resolveTarget, type SeenKeys } from "./target";

/** How long a refresh or a destroy waits for a machine that may be gone. */
const BRIEF_WAIT_MS = 8_000;

/** The keys to store after a change of the `ssh` block that needs no login. */
export async function keysToKeep(ssh: SshBlock | null, prior: Remembered, provider: RemoteProvider): Promise<SeenKeys> {
  const { target } = await resolveTarget(blockOf(ssh), provider, prior);
  // A hop that a known_hosts file vouches for is bound to no single key.
  const { host_key_fingerprint, bastion_fingerprint } = keysOf(target);
  return {
    host_key_fingerprint: host_key_fingerprint ?? prior.host_key_fingerprint,
    bastion_fingerprint: target.bastion?.known ? prior.bastion_fingerprint : bastion_fingerprint,
  };
}

export interface Session {
  readonly host: Host;
  readonly seen: SeenKeys;
  readonly scriptPath: string | undefined;
  /** The hops whose key was taken on trust, since nothing said which to expect. */
  readonly unverified: readonly Target[];
}

export interface Caller {
  readonly provider: RemoteProvider;
  readonly signal: AbortSignal;
  warn?(summary: string, detail: string): void;
}

export function blockOf(ssh: SshBlock | null): SshBlock {
  if (!ssh) throw new Error("There is no ssh block.");
  return ssh;
}

/** Logs in. An apply waits for a machine to boot; a refresh or a destroy does not. */
export async function openSession(
  ssh: SshBlock | null,
  seen: Remembered | null,
  wait: "for boot" | "briefly",
  caller: Caller,
): Promise<Session> {
  const { provider, signal, warn } = caller;
  const { target, timeoutMs, scriptPath, waitsForCloudInit } = await resolveTarget(blockOf(ssh), provider, seen);
  const { connect } = await import("../../ssh/host");
  const { lacksAgentIdentity } = await import("../../ssh/connect/identities");
  if (warn && (await lacksAgentIdentity(target.credentials, signal))) {
    warn("agent_identity matches no key", UNMATCHED_IDENTITY);
  }
  const waitForBoot = wait === "for boot";
  try {
    const limit = waitForBoot ? timeoutMs : Math.min(timeoutMs, BRIEF_WAIT_MS);
    const host = await connect(target, { signal, waitForBoot, timeoutMs: limit, slowLoginMs: timeoutMs - limit });
    if (waitForBoot && waitsForCloudInit) await awaitFirstBoot(host, caller);
    const expected = hopsOf(target).map(({ fingerprint, known }) => fingerprint ?? known);
    const unverified = hopsOf(host.target).filter((_, depth) => !expected[depth]);
    return { host, scriptPath, seen: keysOf(host.target), unverified };
  } catch (error) {
    if (!(error instanceof ConnectError)) throw error;
    throw new ConnectError(error.failure, error.reason, advise(error, target, { stored: seen !== null, waitForBoot }));
  }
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
