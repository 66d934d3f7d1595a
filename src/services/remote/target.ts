import { parseDuration } from "../../engine";
import { parseHostKey } from "../../ssh/connect/public-key";
import { formatAddress, hopsOf, type Target } from "../../ssh/settings";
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

const DEFAULT_TIMEOUT_MS = 300_000;

/** The keys that a target is bound to. A bastion may change in place, so its key is recorded with its address. */
export function keysOf({ fingerprint, bastion }: Target): SeenKeys {
  const records = hopsOf(bastion).flatMap((hop) => (hop.fingerprint ? `${hop.fingerprint} ${formatAddress(hop)}` : []));
  return { host_key_fingerprint: fingerprint ?? null, bastion_fingerprint: records.join(", ") || null };
}

/** Whether an instance's ID has changed. One that is given for the first time, or no longer, says nothing. */
export const isAnotherId = (before: unknown, after: unknown): boolean => Boolean(before && after) && before !== after;

/** Merges an `ssh` block with the provider's defaults and the ssh config, and says which key each hop must show. */
export async function resolveTarget(block: SshBlock, provider: RemoteProvider, seen: Remembered | null) {
  const option = optionsOf(block, provider);
  const file = option("known_hosts_file");
  const pins = [option("host_key"), option("bastion_host_key")];
  const ids = [block.host_id, block.bastion_id];
  const rebuilt = isAnotherId(seen?.ssh?.bastion_id, block.bastion_id);
  const records = (seen?.bastion_fingerprint?.split(", ") ?? []).slice(rebuilt ? 1 : 0).map((one) => one.split(" "));

  async function bind({ listedAs, bastion, ...hop }: Hop, depth: number): Promise<Target> {
    const pin = pins[depth];
    const recorded =
      depth === 0 ? seen?.host_key_fingerprint : records.find(([, address]) => address === formatAddress(hop))?.[0];
    const keys = pin ? { fingerprint: parseHostKey(pin) } : await expectedKeys(listedAs, file, recorded ?? undefined);
    return { ...hop, ...keys, id: ids[depth] || undefined, bastion: bastion && (await bind(bastion, depth + 1)) };
  }
  const target = await bind(await routeTo(block.host, option), 0);
  return {
    target: { ...target, sudoPassword: option("sudo_password") ?? option("password") },
    timeoutMs: parseDuration(option("timeout") ?? "") || DEFAULT_TIMEOUT_MS,
    scriptPath: option("script_path"),
    waitsForCloudInit: option("wait_for_cloud_init") === true,
  };
}

/** The file wins over a key that was seen, which still serves once the machine's line has been removed. */
async function expectedKeys(
  address: Hop["listedAs"],
  file: string | undefined,
  recorded: string | undefined,
): Promise<Pick<Target, "fingerprint" | "known">> {
  if (!file) return { fingerprint: recorded };
  const { lookUpHost } = await import("../../ssh/connect/known-hosts");
  const { name, fingerprints, revoked, hasAuthority } = await lookUpHost(file, address);
  if (fingerprints.length > 0) return { known: { file, fingerprints } };
  if (recorded && !revoked.includes(recorded)) return { fingerprint: recorded };
  const lacks = revoked.length > 0 ? "no key that is not revoked" : "no key";
  const authority = hasAuthority
    ? " Its @cert-authority line does not count: host certificates are not supported."
    : "";
  throw new Error(
    `${file} lists ${lacks} for ${name}.${authority} Add the machine's key to the file, or pin it in the ssh block ` +
      "with host_key or bastion_host_key.",
  );
}
