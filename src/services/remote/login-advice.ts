// The next step after a login has failed.

import { formatAddress } from "../../net/address";
import { type ConnectError, HostKeyError, SlowLoginError } from "../../ssh/errors";
import { hopsOf, type SshTarget } from "../../ssh/settings";
import type { Purpose } from "./target";

export const UNMATCHED_IDENTITY =
  "The SSH agent holds no key with that comment, path, public key or fingerprint, so its keys are offered in its " +
  "own order. `ssh-add -L` lists them.";

const CHECK_CREDENTIALS = "Check the user and the credentials in the ssh block.";

const AFTER_ROTATION = `If the key was changed for a new machine, this one still wants the old key. Any of these lets its resources be destroyed:
  - Put the old key back in the ssh block, or add it to the SSH agent.
  - Set keep_on_destroy = true on a file, or remove on_destroy from a command, and apply that before the change of machine.
  - Run \`terraform state rm\` on the resource, which leaves the machine as it is.`;

const LET_GO = "To let the resource go without touching the machine, run `terraform state rm` on it.";

/** `isStored` is whether the resource is in state already. */
export function advise(error: ConnectError, target: SshTarget, purpose: Purpose, isStored: boolean): string {
  if (error instanceof HostKeyError) return adviseOnKey(error, target, isStored);
  if (error instanceof SlowLoginError) return "If its logins are that slow, raise timeout in the ssh block.";
  if (error.failure !== "refused") {
    return purpose === "destroy"
      ? `The machine may still be there, so the resource stays in state. Try again when it can be reached. ${LET_GO}`
      : "Check the address, and that a firewall lets SSH through.";
  }
  if (error.reason.includes("too many keys")) return "Set agent_identity to the right key, or give the private key.";
  return purpose === "apply" ? CHECK_CREDENTIALS : `${CHECK_CREDENTIALS} ${AFTER_ROTATION}`;
}

export function adviseOnKey(error: HostKeyError, target: SshTarget, isStored: boolean): string {
  const { target: hop, offered } = error;
  const rebuilt = `If ${formatAddress(hop)} was rebuilt or given a new key, check that key, then`;
  const letGo = isStored ? ` ${LET_GO}` : "";
  if (error.isRefusedByKnownHosts) return `${rebuilt} correct its line in ${hop.known?.file}.${letGo}`;
  const depth = hopsOf(target).length - hopsOf(hop).length;
  const pin = ["host_key", "bastion_host_key"][depth];
  const accept = pin ? `set ${pin} = "${offered[0]?.fingerprint}" in the ssh block` : "list it in a known_hosts_file";
  if (!isStored) return `${rebuilt} ${accept}.`;
  const id = ["host_id", "bastion_id"][depth];
  const orId = id ? ` Where no key is pinned, a change of ${id} does the same.` : "";
  return `${rebuilt} ${accept} and apply.${orId} If the name now leads to another machine, point it back.${letGo}`;
}

/** For a changed key that a new resource would otherwise have trusted. */
export const adviseOnNewcomer = ({ offered }: HostKeyError): string =>
  "A resource in state has recorded the old key, so a new one does not trust this one. If the machine was rebuilt or " +
  `given a new key, check that key, then set host_key = "${offered[0]?.fingerprint}" (bastion_host_key for a bastion) ` +
  "in each ssh block for it. Or run `terraform state rm` on the resources that have the old key.";

/** For a type that has no state in which to record a key. */
export const unverifiedWarning = ({ fingerprint }: SshTarget): string =>
  `Its key, ${fingerprint}, was accepted unchecked, and cannot be remembered here. In the ssh block, set ` +
  "host_key (bastion_host_key for a bastion) or known_hosts_file. The host_key_fingerprint of a " +
  "frostmoln_file or frostmoln_remote_exec on the same host will do as host_key.";
