// A key is trusted at first contact, and never once it has changed. A resource in state enforces that for itself at
// each login. What is here fails the plan, before a new resource takes the changed key for a first contact.
import * as v from "valibot";
import { Failure, type PrivateState, slot } from "../../framework";
import { formatAddress } from "../../net/address";
import { HostKeyError } from "../../ssh/errors";
import { acceptsKey, hopsOf, isVerified, type SshTarget } from "../../ssh/settings";
import { adviseOnKey, adviseOnNewcomer } from "./login-advice";
import type { RemoteProvider } from "./settings";
import type { SshBlock } from "./ssh-block";
import { isAnotherId, type Remembered, resolveTarget } from "./target";

/** How long a refresh or a destroy waits for a machine that may be gone. */
export const BRIEF_WAIT_MS = 8_000;

/** What a machine showed at the last refresh, if that was not the expected key. */
const changedKeySlot = slot(
  "changed_host_key_v1",
  v.object({ address: v.string(), offered: v.array(v.object({ type: v.string(), fingerprint: v.string() })) }),
);

/** A refresh cannot fail on a changed key, since it does not see a new `host_id` or `host_key`. It leaves this note. */
export function recordChangedKey(privateState: PrivateState | undefined, error: HostKeyError | undefined): void {
  privateState?.set(changedKeySlot, error && { address: formatAddress(error.target), offered: [...error.offered] });
}

export const refreshSawChangedKey = (privateState: PrivateState) => privateState.get(changedKeySlot) !== undefined;

/** Throws if the refresh saw a key that the planned `ssh` block does not accept either. */
export async function checkChangedKey(
  ssh: SshBlock,
  prior: Remembered,
  { provider, privateState }: { provider: RemoteProvider; privateState: PrivateState },
): Promise<void> {
  const changed = privateState.get(changedKeySlot);
  if (!changed || isAnotherId(prior.ssh?.host_id, ssh.host_id)) return;
  const { target } = await resolveTarget(ssh, provider, prior, "apply");
  const hop = hopsOf(target).find((one) => formatAddress(one) === changed.address);
  if (!hop || changed.offered.some((key) => acceptsKey(hop, key))) return;
  const error = new HostKeyError(hop, changed.offered);
  throw keyChanged(error, adviseOnKey(error, target, true));
}

const keyChanged = ({ target, reason }: HostKeyError, advice: string) =>
  new Failure(`The host key of ${formatAddress(target)} has changed`, `${reason}\n\n${advice}`);

interface Caller {
  readonly provider: RemoteProvider;
  readonly signal: AbortSignal;
}

/** What a run knows about one address. */
interface Machine {
  /** As the resources in state reach it, by recorded key and ID. */
  stored: Map<string, SshTarget>;
  /** The IDs under which others would trust whatever key it shows. */
  newcomerIds: Set<string | undefined>;
}

interface Run {
  machines: Map<string, Machine>;
  /** Most runs make no first contact, so the resources in state are not resolved until one does. */
  unresolved: (() => Promise<unknown>)[];
  resolved?: Promise<unknown>;
}

const runs = new WeakMap<RemoteProvider, Run>();

function runOf(provider: RemoteProvider): Run {
  const run = runs.get(provider) ?? { machines: new Map(), unresolved: [] };
  runs.set(provider, run);
  return run;
}

/** One private address may be several machines, behind different bastions or proxies. */
function machineAt({ machines }: Run, target: SshTarget): Machine {
  const route = hopsOf(target).map((hop) => [formatAddress(hop).toLowerCase(), hop.proxy?.host, hop.proxyCommand]);
  const key = JSON.stringify(route);
  const machine = machines.get(key) ?? { stored: new Map(), newcomerIds: new Set() };
  machines.set(key, machine);
  return machine;
}

// Terraform visits resources in any order, so whichever of the next two comes second makes the check.

/** Makes the keys that a resource has recorded count for the new resources of this run. */
export async function noteStoredKeys(prior: Remembered, { provider, signal }: Caller): Promise<void> {
  const run = runOf(provider);
  async function register(): Promise<Machine[]> {
    if (!prior.ssh) return [];
    // If its settings no longer resolve, the resource says so itself when it has to log in.
    const resolved = await resolveTarget(prior.ssh, provider, prior, "refresh").catch(() => undefined);
    return hopsOf(resolved?.target)
      .filter(({ fingerprint }) => fingerprint)
      .map((hop) => {
        const machine = machineAt(run, hop);
        machine.stored.set(`${hop.fingerprint} ${hop.id}`, hop);
        return machine;
      });
  }
  if (run.resolved) await checkMachines(await register(), signal);
  else run.unresolved.push(register);
}

/** Throws if a hop of the target would be trusted as new, while it no longer shows a key that is in state. */
export async function noteFirstContact(target: SshTarget, { provider, signal }: Caller): Promise<void> {
  const unverified = hopsOf(target).filter((hop) => !isVerified(hop));
  if (unverified.length === 0) return;
  const run = runOf(provider);
  run.resolved ??= Promise.all(run.unresolved.splice(0).map((register) => register()));
  await run.resolved;
  for (const hop of unverified) machineAt(run, hop).newcomerIds.add(hop.id);
  await checkMachines(
    unverified.map((hop) => machineAt(run, hop)),
    signal,
  );
}

/** The stored keys that a newcomer could be taking for the same machine. An ID of another instance rules one out. */
function keysAtStake({ stored, newcomerIds }: Machine): SshTarget[] {
  const hops = [...stored.values()];
  const isRuledOut = ({ fingerprint }: SshTarget, id: string | undefined) =>
    hops.some((hop) => hop.fingerprint === fingerprint && isAnotherId(hop.id, id));
  return hops.filter((hop) => [...newcomerIds].some((id) => !isRuledOut(hop, id)));
}

async function checkMachines(machines: Machine[], signal: AbortSignal): Promise<void> {
  for (const hop of machines.flatMap(keysAtStake)) {
    const { connect } = await import("../../ssh/host");
    await connect(hop, { signal, timeoutMs: BRIEF_WAIT_MS, waitForBoot: false }).catch((error) => {
      signal.throwIfAborted();
      if (error instanceof HostKeyError && formatAddress(error.target) === formatAddress(hop)) {
        throw keyChanged(error, adviseOnNewcomer(error));
      }
    });
  }
}
