import { parseDuration } from "../../engine";
import { formatAddress } from "../../net/address";
import { parseHostKey } from "../../ssh/connect/public-key";
import { hopsOf, type KnownHosts, type SshTarget } from "../../ssh/settings";
import { type Hop, routeTo } from "./route";
import type { RemoteProvider } from "./settings";
import type { SshBlock } from "./ssh-block";
import { optionsOf } from "./ssh-options";

/** The keys that a resource has seen, as its state holds them. */
export interface SeenKeys {
  readonly host_key_fingerprint: string | null;
  readonly bastion_fingerprint: string | null;
}

/** A resource's state, with the block under which its keys were seen. */
export type Remembered = SeenKeys & { readonly ssh?: SshBlock | null };

export type Purpose = "apply" | "refresh" | "destroy";

const DEFAULT_TIMEOUT_MS = 300_000;

/** The keys that a target is bound to. A bastion may change in place, so its key is recorded with its address. */
export function keysOf({ fingerprint, bastion }: SshTarget): SeenKeys {
  const records = hopsOf(bastion).flatMap((hop) => (hop.fingerprint ? `${hop.fingerprint} ${formatAddress(hop)}` : []));
  return { host_key_fingerprint: fingerprint ?? null, bastion_fingerprint: records.join(", ") || null };
}

/** Whether an instance's ID has changed. One that is given for the first time, or no longer, says nothing. */
export const isAnotherId = (before: unknown, after: unknown): boolean => Boolean(before && after) && before !== after;

/**
 * Merges an `ssh` block with the provider's defaults and the ssh config, and says which key each hop must show.
 * The host must show the key that is in state. Only an apply whose `host_key` names another key changes that.
 */
export async function resolveTarget(
  block: SshBlock,
  provider: RemoteProvider,
  seen: Remembered | null,
  purpose: Purpose,
) {
  const option = optionsOf(block, provider);
  const pins = [option("host_key"), option("bastion_host_key")];
  const rebuilt = isAnotherId(seen?.ssh?.bastion_id, block.bastion_id);
  const records = (seen?.bastion_fingerprint?.split(", ") ?? []).slice(rebuilt ? 1 : 0).map((one) => one.split(" "));

  async function expectedKeys(hop: Hop, depth: number): Promise<Pick<SshTarget, "fingerprint" | "known">> {
    const isHost = depth === 0;
    const recorded = isHost
      ? (seen?.host_key_fingerprint ?? undefined)
      : records.find(([, address]) => address === formatAddress(hop))?.[0];
    const pin = pins[depth];
    if (pin) return { fingerprint: isHost && recorded && purpose !== "apply" ? recorded : parseHostKey(pin) };
    const known = await knownHostsOf(hop, option("known_hosts_file"), recorded);
    // Nothing is made on a bastion, so known hosts may vouch for a new key of one.
    return { fingerprint: !isHost && known?.keys.length ? undefined : recorded, known };
  }
  async function bind(hop: Hop, depth: number): Promise<SshTarget> {
    const { listedAs: _listedAs, config: _config, bastion, ...target } = hop;
    return { ...target, ...(await expectedKeys(hop, depth)), bastion: bastion && (await bind(bastion, depth + 1)) };
  }
  const ids = [block.host_id || undefined, block.bastion_id || undefined];
  const target = await bind(await routeTo(block.host, option, ids), 0);
  return {
    target: { ...target, sudoPassword: option("sudo_password") ?? option("password") },
    timeoutMs: parseDuration(option("timeout") ?? "") || DEFAULT_TIMEOUT_MS,
    scriptPath: option("script_path"),
    waitsForCloudInit: option("wait_for_cloud_init") === true,
  };
}

/** Throws if the machine has to be listed and is not. A recorded key still serves once its line has been removed. */
async function knownHostsOf(
  { listedAs, config }: Hop,
  ownFile: string | undefined,
  recorded: string | undefined,
): Promise<KnownHosts | undefined> {
  const paths = ownFile ? [ownFile] : config?.knownHostsFiles;
  if (!paths) return undefined;
  const checking = ownFile ? "yes" : config?.hostKeyChecking;
  const { lookUpHost } = await import("../../ssh/connect/known-hosts");
  const { name, file, keys, revoked, hasAuthority } = await lookUpHost(paths, listedAs, !ownFile);
  if (checking === "no") return { file, revoked, keys: [] };
  if (checking !== "yes" || keys.length > 0 || (recorded && !revoked.includes(recorded)))
    return { file, revoked, keys };
  const lacks = revoked.length > 0 ? "no key that is not revoked" : "no key";
  const strict = ownFile ? "" : ", and StrictHostKeyChecking is on";
  const authority = hasAuthority
    ? " Its @cert-authority line does not count: host certificates are not supported."
    : "";
  throw new Error(
    `${file} lists ${lacks} for ${name}${strict}.${authority} Add the machine's key to the file, or pin it in the ` +
      "ssh block with host_key or bastion_host_key.",
  );
}
