export interface Credentials {
  user: string;
  password?: string;
  privateKey?: string;
  privateKeyPath?: string;
  /** Key files that an ssh config names. One that is missing or cannot be used is passed over. */
  identityFiles?: string[];
  passphrase?: string;
  certificate?: string;
  /** The path of an agent's socket, and the identity to offer first. */
  agent?: { socket: string; identity?: string };
}

export interface Address {
  host: string;
  port: number;
}

export interface ProxyServer extends Address {
  scheme: "http" | "https" | "socks5";
  user?: string;
  password?: string;
}

/** A machine to log in to, and the way there. */
export interface Target extends Address {
  credentials: Credentials;
  /** Tells apart machines that follow each other at one address, so that they share no connection. */
  id?: string;
  /** The SHA256 fingerprint of the key that the machine must show. */
  fingerprint?: string;
  /** Without a fingerprint, the machine must show one of these keys. Without either, any key is accepted. */
  known?: { file: string; fingerprints: string[] };
  /** What to answer when sudo asks for a password. */
  sudoPassword?: string;
  bastion?: Target;
  /** Carries a direct connection. With a bastion, it belongs on the bastion's target. */
  proxy?: ProxyServer;
  /** A shell command whose input and output carry the connection, in place of a proxy. */
  proxyCommand?: string;
}

export const acceptsKey = ({ fingerprint, known }: Target, shown: string): boolean =>
  fingerprint ? fingerprint === shown : (known?.fingerprints.includes(shown) ?? true);

/** The target and the bastions before it, from the farthest to the nearest. */
export const hopsOf = (target: Target | undefined): Target[] => (target ? [target, ...hopsOf(target.bastion)] : []);

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
