// Plans what a change of the `ssh` block means: the same machine or another, and which keys are kept.
import { type Draft, type Plan, type PrivateState, UNKNOWN } from "../../framework";
import { parseHostKey } from "../../ssh/connect/public-key";
import { checkChangedKey, noteFirstContact, noteStoredKeys, refreshSawChangedKey } from "./changed-keys";
import { leadToOneAddress } from "./route";
import type { RemoteProvider } from "./settings";
import type { machineAttributes, SshBlock } from "./ssh-block";
import { noteSuccessor } from "./successor";
import { isAnotherId, resolveTarget } from "./target";

type Machine = typeof machineAttributes;
type MachineDraft = Pick<Draft<Machine>, "prior" | "planned" | "set" | "adopt" | "updates">;
type PlannedBlock = Exclude<Plan<Machine>["ssh"], null | typeof UNKNOWN>;

interface Planner {
  readonly provider: RemoteProvider;
  readonly signal: AbortSignal;
  readonly privateState: PrivateState;
}

export async function planMachine(draft: MachineDraft, planner: Planner): Promise<void> {
  const { prior, planned, set } = draft;
  const { ssh } = planned;
  if (prior) await noteStoredKeys(prior, planner);
  if (!ssh || ssh === UNKNOWN) return;
  const pinnedKey = pinnedKeyOf(ssh, planner.provider);
  const mayAcceptAnyKey = [ssh.host, ssh.port, ssh.host_key, ssh.bastion_host_key].includes(UNKNOWN);

  if (!prior?.ssh) {
    noteSuccessor(knownPart(ssh), pinnedKey, planner);
    if (mayAcceptAnyKey) return;
    // Another resource may yet write the ssh config or the known hosts, so only the apply fails on them.
    const resolved = await resolveTarget(knownPart(ssh), planner.provider, null, "apply").catch(() => undefined);
    if (resolved) await noteFirstContact(resolved.target, planner);
    return;
  }

  if (!mayAcceptAnyKey) await checkChangedKey(knownPart(ssh), prior, planner);
  // The provider's `host_key` is not part of the plan, so a new one would not be recorded otherwise.
  const hasNewPin = pinnedKey !== undefined && pinnedKey !== prior.host_key_fingerprint;
  if (hasNewPin && (draft.updates() || refreshSawChangedKey(planner.privateState))) {
    set({ host_key_fingerprint: UNKNOWN });
  }
  planBastionKeys(draft, ssh, planner.provider);
  if (await isSameMachine(prior.ssh, ssh, planner.provider)) draft.adopt("ssh");
}

function pinnedKeyOf(ssh: PlannedBlock, { settings: { ssh: defaults } }: RemoteProvider): string | undefined {
  const pin = ssh.host_key || (defaults === UNKNOWN ? undefined : defaults?.host_key);
  return pin && pin !== UNKNOWN ? parseHostKey(pin) : undefined;
}

/** The block without its unknown arguments. An unknown ID is that of a new instance, so it differs from any other. */
function knownPart(ssh: PlannedBlock): SshBlock {
  const standIn = (name: string) => (name.endsWith("_id") ? "(known after apply)" : null);
  const entries = Object.entries(ssh).map(([name, value]) => [name, value === UNKNOWN ? standIn(name) : value]);
  return Object.fromEntries(entries);
}

function planBastionKeys({ prior, set, updates }: MachineDraft, ssh: PlannedBlock, provider: RemoteProvider): void {
  const defaults = provider.settings.ssh;
  const hasBastion = defaults === UNKNOWN || [ssh, defaults].some((block) => block?.bastion_host || block?.config_file);
  if (!hasBastion && !prior?.bastion_fingerprint) set({ bastion_fingerprint: null });
  else if (isAnotherId(prior?.ssh?.bastion_id, ssh.bastion_id)) {
    // The rebuilt bastion's key is recorded at the next login. Those of the bastions before it stay.
    const kept = prior?.bastion_fingerprint?.split(", ").slice(1).join(", ") || null;
    set({ bastion_fingerprint: ssh.bastion_id === UNKNOWN || updates() ? UNKNOWN : kept });
  }
}

/** Writing out the port that was in use anyway, or moving the address to an ssh config, names the same machine. */
async function isSameMachine(before: SshBlock, ssh: PlannedBlock, provider: RemoteProvider): Promise<boolean> {
  const { host, port, host_id, config_file } = ssh;
  if (isAnotherId(before.host_id, host_id) || host === UNKNOWN || port === UNKNOWN) return false;
  if (host === before.host && port === before.port) return true;
  const defaults = provider.settings.ssh;
  if (defaults === UNKNOWN || config_file === UNKNOWN) return false;
  const { port: usualPort, config_file: usualFile, user: usualUser } = defaults ?? {};
  if (usualPort === UNKNOWN || usualFile === UNKNOWN) return false;
  const named = (block: SshBlock) => ({
    host: block.host,
    port: block.port ?? usualPort ?? undefined,
    user: block.user || (usualUser !== UNKNOWN && usualUser) || undefined,
    file: block.config_file || usualFile || undefined,
    id: block.host_id || undefined,
  });
  return leadToOneAddress([named(knownPart(ssh)), named(before)]);
}
