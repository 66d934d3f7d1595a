import { parseDuration } from "../../engine/duration";
import { Failure, isKnown, UNKNOWN } from "../../framework";
import { parseHostKey } from "../../ssh/public-key";
import { type Credentials, formatAddress, type ProxyServer, type Target } from "../../ssh/settings";
import type { RemoteProvider } from "./settings";
import type { SshBlock, SshOptions } from "./ssh-block";

/** The keys that a resource has seen, as its state holds them. */
export interface SeenKeys {
  readonly host_key_fingerprint: string | null;
  readonly bastion_fingerprint: string | null;
}

export const DEFAULT_PORT = 22;
const DEFAULT_TIMEOUT_MS = 300_000;
const PROXY_PORTS = { http: 80, https: 443, socks5: 1080 };

/** A bastion may change in place, so its key is recorded with the address at which it was seen. */
export const bastionRecord = (bastion: Target, fingerprint: string): string =>
  `${fingerprint} ${formatAddress(bastion)}`;

/** Merges an `ssh` block with the provider's defaults. A pinned key wins over one that was seen. */
export function resolveTarget(block: SshBlock, provider: RemoteProvider, seen: SeenKeys | null) {
  const option = optionsOf(block, provider);
  const pin = (name: "host_key" | "bastion_host_key") => {
    const text = option(name);
    return text && parseHostKey(text);
  };
  const socket = option("agent") === false ? undefined : process.env.SSH_AUTH_SOCK;
  // A key and its certificate come from one place: the block if it names a key, and else the provider too.
  const keyOption =
    block.private_key || block.private_key_path ? optionsOf(block, { settings: { ssh: null } }) : option;
  const credentials: Credentials = {
    user: option("user") ?? "root",
    password: option("password"),
    privateKey: keyOption("private_key"),
    privateKeyPath: keyOption("private_key_path"),
    certificate: keyOption("certificate"),
    passphrase: option("private_key_passphrase"),
    agent: socket ? { socket, identity: option("agent_identity") } : undefined,
  };
  if (credentials.privateKey && credentials.privateKeyPath) {
    throw new Failure("Two private keys", "An ssh block sets both private_key and private_key_path. Keep one.");
  }
  const port = option("port") ?? DEFAULT_PORT;
  const fingerprint = pin("host_key") ?? seen?.host_key_fingerprint ?? undefined;
  const sudoPassword = option("sudo_password") ?? credentials.password;
  const target: Target = { host: bare(block.host), port, credentials, fingerprint, sudoPassword };

  const bastionHost = option("bastion_host");
  if (bastionHost) {
    const bastion: Target = {
      host: bare(bastionHost),
      port: option("bastion_port") ?? port,
      credentials: bastionCredentials(credentials, option),
    };
    const [recorded = ""] = seen?.bastion_fingerprint?.split(" ") ?? [];
    const sameBastion = seen?.bastion_fingerprint === bastionRecord(bastion, recorded);
    bastion.fingerprint = pin("bastion_host_key") ?? (sameBastion ? recorded : undefined);
    target.bastion = bastion;
  }
  (target.bastion ?? target).proxy = proxyOf(option);
  return {
    target,
    timeoutMs: parseDuration(option("timeout") ?? "") || DEFAULT_TIMEOUT_MS,
    scriptPath: option("script_path"),
  };
}

type Option = <K extends keyof SshOptions>(name: K) => NonNullable<SshOptions[K]> | undefined;

function optionsOf(block: SshOptions, { settings: { ssh: defaults } }: RemoteProvider): Option {
  return (name) => {
    const own = block[name];
    if (own !== null && own !== "") return own;
    // An unknown setting must not fall back to a default, which could log in as someone else.
    if (defaults === UNKNOWN || !isKnown(defaults)) {
      throw new Error("The provider's ssh block depends on values that are not known until apply.");
    }
    const known: SshOptions | null = defaults;
    const fallback = known?.[name];
    return fallback === null || fallback === "" ? undefined : fallback;
  };
}

function bastionCredentials(host: Credentials, option: Option): Credentials {
  const privateKey = option("bastion_private_key");
  const inherited = privateKey ? { ...host, privateKey, privateKeyPath: undefined, certificate: undefined } : host;
  return {
    ...inherited,
    user: option("bastion_user") ?? host.user,
    password: option("bastion_password") ?? host.password,
    certificate: option("bastion_certificate") ?? inherited.certificate,
  };
}

function proxyOf(option: Option): ProxyServer | undefined {
  const host = option("proxy_host");
  if (!host) return undefined;
  const named = option("proxy_scheme");
  const scheme = named === "https" || named === "socks5" ? named : "http";
  const port = option("proxy_port") ?? PROXY_PORTS[scheme];
  return { scheme, host: bare(host), port, user: option("proxy_user_name"), password: option("proxy_user_password") };
}

const bare = (host: string) => host.replace(/^\[(.*)\]$/, "$1");
