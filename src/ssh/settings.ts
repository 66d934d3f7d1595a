export interface Credentials {
  user: string;
  password?: string;
  privateKey?: string;
  privateKeyPath?: string;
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
  /** The SHA256 fingerprint of the key that the machine must show. Without it, any key is accepted. */
  fingerprint?: string;
  /** What to answer when sudo asks for a password. */
  sudoPassword?: string;
  bastion?: Target;
  /** Carries a direct connection. With a bastion, it belongs on the bastion's target. */
  proxy?: ProxyServer;
}

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
