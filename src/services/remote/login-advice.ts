// The next step after a login has failed.
import { type ConnectError, HostKeyError, SlowLoginError } from "../../ssh/errors";
import { formatAddress, hopsOf, type Target } from "../../ssh/settings";

export const UNMATCHED_IDENTITY =
  "The SSH agent holds no key with that comment, path, public key or fingerprint, so its keys are offered in its " +
  "own order. `ssh-add -L` lists them.";

const CHECK_CREDENTIALS = "Check the user and the credentials in the ssh block.";

const AFTER_ROTATION = `If the key was changed for a new machine, this one still wants the old key. Any of these lets its resources be destroyed:
  - Put the old key back in the ssh block, or add it to the SSH agent.
  - Set keep_on_destroy = true on a file, or remove on_destroy from a command, and apply that before the change of machine.
  - Run \`terraform state rm\` on the resource, which leaves the machine as it is.`;

/** `stored` is whether the resource is in state already. */
export function advise(error: ConnectError, target: Target, when: { stored: boolean; waitForBoot: boolean }): string {
  if (error instanceof HostKeyError) return adviseOnKey(error, target, when.stored);
  if (error instanceof SlowLoginError) return "If its logins are that slow, raise timeout in the ssh block.";
  if (error.failure !== "refused") return "Check the address, and that a firewall lets SSH through.";
  if (error.reason.includes("too many keys")) return "Set agent_identity to the right key, or give the private key.";
  return when.waitForBoot ? CHECK_CREDENTIALS : `${CHECK_CREDENTIALS} ${AFTER_ROTATION}`;
}

function adviseOnKey({ target: hop, offered }: HostKeyError, target: Target, stored: boolean): string {
  const rebuilt = `If ${formatAddress(hop)} was rebuilt, check its new key, then`;
  if (!hop.fingerprint) return `${rebuilt} correct its line in ${hop.known?.file}.`;
  const depth = hopsOf(target).length - hopsOf(hop).length;
  const pin = ["host_key", "bastion_host_key"][depth];
  const accept = pin ? `set ${pin} = "${offered[0]}" in the ssh block` : "list it in a known_hosts_file";
  if (!stored) return `${rebuilt} ${accept}.`;
  const id = ["host_id", "bastion_id"][depth];
  const forget = `${id ? `a new ${id} or ` : ""}\`terraform apply -replace=<this resource>\``;
  return `${rebuilt} ${accept}. Where no key is pinned, ${forget} also forgets the old one.`;
}

/** For a type that has no state in which to remember a key. */
export function warnUnverified(hops: readonly Target[], warn: (summary: string, detail: string) => void): void {
  for (const hop of hops) {
    warn(
      `The host ${formatAddress(hop)} is unverified`,
      `Its key, ${hop.fingerprint}, was accepted unchecked, and cannot be remembered here. In the ssh block, set ` +
        "host_key (bastion_host_key for a bastion) or known_hosts_file. The host_key_fingerprint of a " +
        "frostmoln_file or frostmoln_remote_exec on the same host will do as host_key.",
    );
  }
}
