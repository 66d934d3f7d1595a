// The way to a machine: its address, its bastions and the login at each, from the arguments and the ssh config.

import { type Address, formatAddress } from "../../net/address";
import type { ProxyServer } from "../../net/proxy";
import { agentSocket } from "../../ssh/connect/agent-socket";
import type { Destination, HostConfig } from "../../ssh/connect/host-config";
import { expandCommand, expandPath, localUser } from "../../ssh/connect/tokens";
import type { Credentials, SshTarget } from "../../ssh/settings";
import type { Option } from "./ssh-options";

const DEFAULT_PORT = 22;
const DEFAULT_USER = "root";
const PROXY_PORTS = { http: 80, https: 443, socks5: 1080 };
const MAX_HOPS = 16;

export interface Hop extends SshTarget {
  /** The address under which a known_hosts file lists the machine. */
  listedAs: Address;
  config?: HostConfig;
  bastion?: Hop;
}

/** A machine as the arguments or a ProxyJump name it. */
interface Wanted extends Destination {
  credentials: Omit<Credentials, "user">;
  /** Whether the arguments name a key for this very machine, which then wins over the config's. */
  hasKey: boolean;
  /** What `bastion_host` takes from the host, where neither its arguments nor the config say otherwise. */
  inherited?: { user: string; port: number | undefined };
}

/** `ids` are those of the host's and the bastion's instances. */
export async function routeTo(host: string, option: Option, ids: readonly (string | undefined)[]): Promise<Hop> {
  const credentials = {
    password: option("password"),
    privateKey: option("private_key"),
    privateKeyPath: option("private_key_path"),
    certificate: option("certificate"),
    passphrase: option("private_key_passphrase"),
  };
  const hasKey = Boolean(credentials.privateKey ?? credentials.privateKeyPath);
  const wanted = { host, user: option("user"), port: option("port"), credentials, hasKey };
  const [file, bastionHost, ownCommand] = [option("config_file"), option("bastion_host"), option("proxy_command")];
  const proxy = proxyOf(option);

  /** `before` are the hops that lead to this one, if that is decided already. */
  async function resolve(wanted: Wanted, before: Destination[], depth: number): Promise<Hop> {
    if (depth > MAX_HOPS) throw new Error(`The ProxyJump settings for ${host} in ${file} form a loop.`);
    const config = await configOf(wanted, file, ids[depth]);
    const hop = { ...hopOf(wanted, config, option), id: ids[depth] };
    const jumps = before.length > 0 || proxy || ownCommand ? before : (config?.jumps ?? []);
    const last = jumps.at(-1);
    if (last) {
      const inherited = depth === 0 && bastionHost ? { user: hop.credentials.user, port: option("port") } : undefined;
      const bastion = { ...last, credentials, hasKey: false, inherited };
      const next = depth === 0 ? withBastionArguments(bastion, option) : bastion;
      return { ...hop, bastion: await resolve(next, jumps.slice(0, -1), depth + 1) };
    }
    const command = ownCommand ?? config?.proxyCommand;
    if (proxy || !command || command.toLowerCase() === "none") return { ...hop, proxy };
    if (!ownCommand && config?.proxyUsesFdpass) {
      throw new Error(`${file} sets ProxyUseFdpass for ${wanted.host}, which is not supported. Set proxy_command.`);
    }
    const name = bare(wanted.host);
    const tokens = { h: hop.host, k: config?.hostKeyAlias ?? name, n: name, p: `${hop.port}`, r: hop.credentials.user };
    return { ...hop, proxyCommand: expandCommand(command, tokens) };
  }
  return resolve(wanted, bastionHost ? [{ host: bastionHost }] : [], 0);
}

/** Whether two hosts are one, once each is looked up in its ssh config. If a config cannot be read, they are not. */
export async function leadToOneAddress(hosts: (Destination & { file?: string; id?: string })[]): Promise<boolean> {
  const addresses = hosts.map(async ({ file, id, ...destination }) => {
    const config = await configOf(destination, file, id);
    const host = bare(config?.hostName ?? destination.host).toLowerCase();
    return formatAddress({ host, port: destination.port ?? config?.port ?? DEFAULT_PORT });
  });
  return Promise.all(addresses).then(
    ([one, other]) => one === other,
    () => false,
  );
}

async function configOf({ host, user, port }: Destination, file?: string, id?: string) {
  if (!file) return undefined;
  return (await import("../../ssh/connect/config-file")).readHostConfig(file, { host: bare(host), user, port }, id);
}

function hopOf(wanted: Wanted, config: HostConfig | undefined, option: Option): Hop {
  const { inherited, credentials } = wanted;
  // ssh prints its own defaults as if the file had set them.
  const configuredUser = inherited && config?.user === localUser() ? undefined : config?.user;
  const configuredPort = inherited && config?.port === DEFAULT_PORT ? undefined : config?.port;
  const host = bare(config?.hostName ?? wanted.host);
  const port = wanted.port ?? configuredPort ?? inherited?.port ?? DEFAULT_PORT;
  const user = wanted.user ?? configuredUser ?? inherited?.user ?? DEFAULT_USER;
  const expand = (path: string) => expandPath(path, { ...config, name: bare(wanted.host), host, port, user });
  return {
    host,
    port,
    config,
    listedAs: config?.hostKeyAlias ? { host: config.hostKeyAlias, port: DEFAULT_PORT } : { host, port },
    credentials: {
      ...credentials,
      user,
      identityFiles: wanted.hasKey ? [] : config?.identityFiles.map(expand),
      certificateFiles: credentials.certificate ? [] : config?.certificateFiles.map(expand),
      agent: agentOf(option, config, expand),
    },
  };
}

function agentOf(option: Option, config: HostConfig | undefined, expand: (path: string) => string) {
  if (option("agent") === false) return undefined;
  const overruled = option("agent") === true && config?.identityAgent === "none";
  const socket = agentSocket(overruled ? undefined : config?.identityAgent, expand);
  const identitiesOnly = config?.identitiesOnly === true && option("agent") !== true;
  return socket ? { socket, identity: option("agent_identity"), identitiesOnly } : undefined;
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
