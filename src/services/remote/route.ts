// The way to a machine: its address, its bastions and the login at each, from the arguments and the ssh config.
import { homedir, hostname, userInfo } from "node:os";
import type { HostConfig, Jump } from "../../ssh/connect/config-file";
import { expandCommand, expandTokens } from "../../ssh/connect/patterns";
import { type Address, type Credentials, formatAddress, type ProxyServer, type Target } from "../../ssh/settings";
import type { Option } from "./ssh-options";

export const DEFAULT_PORT = 22;
const PROXY_PORTS = { http: 80, https: 443, socks5: 1080 };
const MAX_HOPS = 16;

export interface Hop extends Target {
  /** The address under which a known_hosts file lists the machine. */
  listedAs: Address;
  bastion?: Hop;
}

/** A machine as the arguments or a ProxyJump name it. What this leaves open comes from the config, or else `usual`. */
interface Wanted extends Jump {
  credentials: Omit<Credentials, "user">;
  /** Whether the arguments name a key for this very machine, which then wins over the config's. */
  hasKey: boolean;
  usual: { user: string; port: number };
}

export async function routeTo(host: string, option: Option): Promise<Hop> {
  const socket = option("agent") === false ? undefined : process.env.SSH_AUTH_SOCK;
  const credentials = {
    password: option("password"),
    privateKey: option("private_key"),
    privateKeyPath: option("private_key_path"),
    certificate: option("certificate"),
    passphrase: option("private_key_passphrase"),
    agent: socket ? { socket, identity: option("agent_identity") } : undefined,
  };
  const hasKey = Boolean(credentials.privateKey ?? credentials.privateKeyPath);
  const usual = { user: "root", port: DEFAULT_PORT };
  const wanted = { host, user: option("user"), port: option("port"), credentials, hasKey, usual };
  const bastionHost = option("bastion_host");
  const proxy = proxyOf(option);
  const ownCommand = option("proxy_command");

  /** `before` are the hops that lead to this one, if that is decided already. */
  async function resolve(wanted: Wanted, before: Jump[], depth: number): Promise<Hop> {
    if (depth > MAX_HOPS)
      throw new Error(`The ProxyJump settings for ${host} in ${option("config_file")} form a loop.`);
    const config = await configOf(wanted, option("config_file"));
    const hop = hopOf(wanted, config);
    const jumps = before.length > 0 || proxy || ownCommand ? before : config.jumps;
    const last = jumps.at(-1);
    if (last) {
      const port = depth === 0 && bastionHost ? (option("port") ?? DEFAULT_PORT) : DEFAULT_PORT;
      const bastion = { ...last, credentials, hasKey: false, usual: { user: hop.credentials.user, port } };
      const next = depth === 0 ? withBastionArguments(bastion, option) : bastion;
      return { ...hop, bastion: await resolve(next, jumps.slice(0, -1), depth + 1) };
    }
    const command = ownCommand ?? config.proxyCommand;
    if (proxy || !command || command.toLowerCase() === "none") return { ...hop, proxy };
    const tokens = { h: hop.host, n: bare(wanted.host), p: String(hop.port), r: hop.credentials.user };
    return { ...hop, proxyCommand: expandCommand(command, tokens) };
  }
  return resolve(wanted, bastionHost ? [{ host: bastionHost }] : [], 0);
}

interface Named {
  host: string;
  port: number | null;
  file: string | null;
}

/** Whether two hosts are one, once each is looked up in its ssh config. If a config cannot be read, they are not. */
export async function leadToOneAddress(...hosts: [Named, Named]): Promise<boolean> {
  const addresses = hosts.map(async ({ host, port, file }) => {
    const config = await configOf({ host }, file ?? undefined);
    return formatAddress({ host: bare(config.hostName ?? host), port: port ?? config.port ?? DEFAULT_PORT });
  });
  return Promise.all(addresses).then(
    ([one, other]) => one === other,
    () => false,
  );
}

async function configOf({ host, user }: Jump, file: string | undefined): Promise<HostConfig> {
  if (!file) return { identityFiles: [], jumps: [] };
  return (await import("../../ssh/connect/config-file")).readHostConfig(file, bare(host), user);
}

function hopOf(wanted: Wanted, config: HostConfig): Hop {
  const host = bare(config.hostName ?? wanted.host);
  const port = wanted.port ?? config.port ?? wanted.usual.port;
  const user = wanted.user ?? config.user ?? wanted.usual.user;
  const tokens = {
    d: homedir,
    h: () => host,
    l: hostname,
    n: () => wanted.host,
    p: () => String(port),
    r: () => user,
    u: () => userInfo().username,
  };
  const expand = (path: string) =>
    expandTokens(path, tokens, "IdentityFile").replace(/\$\{(\w+)\}/g, (text, name) => process.env[name] ?? text);
  const identityFiles = wanted.hasKey ? [] : config.identityFiles.map(expand);
  const listedAs = config.hostKeyAlias ? { host: config.hostKeyAlias, port: DEFAULT_PORT } : { host, port };
  return { host, port, listedAs, credentials: { ...wanted.credentials, user, identityFiles } };
}

function withBastionArguments(bastion: Wanted, option: Option): Wanted {
  const privateKey = option("bastion_private_key");
  const inherited = bastion.credentials;
  const key = privateKey ? { ...inherited, privateKey, privateKeyPath: undefined, certificate: undefined } : inherited;
  return {
    ...bastion,
    user: option("bastion_user") ?? bastion.user,
    port: option("bastion_port") ?? bastion.port,
    hasKey: privateKey !== undefined,
    credentials: {
      ...key,
      password: option("bastion_password") ?? key.password,
      certificate: option("bastion_certificate") ?? key.certificate,
    },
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

export const bare = (host: string) => host.replace(/^\[(.*)\]$/, "$1");
