import type { Address } from "../net/address";
import type { ProxyServer } from "../net/proxy";

export interface Credentials {
  user: string;
  password?: string;
  privateKey?: string;
  privateKeyPath?: string;
  /** Key files that an ssh config names. One that is missing or cannot be used is passed over. */
  identityFiles?: string[];
  /** Certificates that an ssh config names, each for one of the keys. */
  certificateFiles?: string[];
  passphrase?: string;
  certificate?: string;
  /** An agent's socket, the identity to offer first, and whether its other keys are offered only if a file names them. */
  agent?: { socket: string; identity?: string; identitiesOnly?: boolean };
}

export interface HostKey {
  /** Such as `ssh-ed25519`. */
  type: string;
  fingerprint: string;
}

/** What known_hosts files say about a machine. */
export interface KnownHosts {
  /** The files' names, for messages. */
  file: string;
  /** Less the revoked ones. Empty if the machine is not listed. */
  keys: HostKey[];
  revoked: string[];
}

/** A machine to log in to, and the way there. */
export interface SshTarget extends Address {
  credentials: Credentials;
  /** Tells apart machines that follow each other at one address, so that they share no connection. */
  id?: string;
  /** The SHA256 fingerprint of the key that the machine must show. */
  fingerprint?: string;
  known?: KnownHosts;
  /** What to answer when sudo asks for a password. */
  sudoPassword?: string;
  bastion?: SshTarget;
  /** Carries a direct connection. With a bastion, it belongs on the bastion's target. */
  proxy?: ProxyServer;
  /** A shell command whose input and output carry the connection, in place of a proxy. */
  proxyCommand?: string;
}

export function acceptsKey({ fingerprint, known }: SshTarget, shown: HostKey): boolean {
  if (known?.revoked.includes(shown.fingerprint) || (fingerprint && fingerprint !== shown.fingerprint)) return false;
  // A machine has a key of each type, so a listed key contradicts the required one only if both are of one type.
  const listed = known?.keys.filter(({ type }) => !fingerprint || type === shown.type) ?? [];
  return listed.length === 0 || listed.some((key) => key.fingerprint === shown.fingerprint);
}

/** Whether anything says which key the machine must show. */
export const isVerified = ({ fingerprint, known }: SshTarget): boolean => Boolean(fingerprint ?? known?.keys.length);

/** The target and the bastions before it, from the farthest to the nearest. */
export const hopsOf = (target: SshTarget | undefined): SshTarget[] =>
  target ? [target, ...hopsOf(target.bastion)] : [];
