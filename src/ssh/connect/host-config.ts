// The settings that `ssh -G` prints for a host.
import { unescape as percentDecoded } from "node:querystring";

/** A machine as the arguments or a ProxyJump name it. */
export interface Destination {
  host: string;
  user?: string;
  port?: number;
}

export interface HostConfig {
  hostName: string;
  user: string;
  port: number;
  hostKeyAlias?: string;
  /** ssh leaves tokens and variables in these two. */
  identityFiles: string[];
  certificateFiles: string[];
  identitiesOnly: boolean;
  /** A path, `none`, `SSH_AUTH_SOCK`, or `$` and the name of a variable. */
  identityAgent?: string;
  /** From the first hop to the last. */
  jumps: Destination[];
  /** The same as ssh prints it, for the token `%j`. */
  proxyJump?: string;
  proxyCommand?: string;
  proxyUsesFdpass: boolean;
  /** `ask` counts as `accept-new`, since there is nobody to ask. */
  hostKeyChecking: "yes" | "accept-new" | "no";
  knownHostsFiles: string[];
}

export function parseHostConfig(output: string): HostConfig {
  const settings = output.split(/\r?\n/).map((line) => /^(\S+) (.+)/s.exec(line) ?? []);
  const all = (name: string) => settings.flatMap(([, keyword, value]) => (keyword === name && value ? [value] : []));
  const unlessNone = (name: string) => all(name).filter((value) => value.toLowerCase() !== "none");
  const [[hostName], [user], [port]] = [all("hostname"), all("user"), all("port")];
  if (!hostName || !user || !port) throw new Error("`ssh -G` printed no host name, user or port. Is it OpenSSH's ssh?");
  const [checking] = all("stricthostkeychecking");
  const [proxyJump] = unlessNone("proxyjump");
  return {
    hostName,
    user,
    port: parsePort(port),
    hostKeyAlias: all("hostkeyalias")[0],
    identityFiles: unlessNone("identityfile"),
    certificateFiles: unlessNone("certificatefile"),
    identitiesOnly: all("identitiesonly")[0] === "yes",
    identityAgent: all("identityagent")[0],
    jumps: proxyJump?.split(",").map(parseJump) ?? [],
    proxyJump,
    proxyCommand: unlessNone("proxycommand")[0],
    proxyUsesFdpass: all("proxyusefdpass")[0] === "yes",
    hostKeyChecking: checking === "true" ? "yes" : checking === "false" ? "no" : "accept-new",
    knownHostsFiles: [...unlessNone("userknownhostsfile"), ...unlessNone("globalknownhostsfile")].flatMap(splitPaths),
  };
}

/** ssh separates paths with spaces, and does not quote those that hold one. So both readings are listed. */
function splitPaths(line: string): string[] {
  const whole = line.split(/ (?=[/~]|[A-Za-z]:[\\/]|__PROGRAMDATA__)/);
  return [...new Set([...whole, ...line.split(" ")])].filter(Boolean);
}

function parsePort(text: string): number {
  const port = /^\d+$/.test(text) ? Number(text) : 0;
  if (port < 1 || port > 65_535) throw new Error(`${JSON.stringify(text)} in the ssh config is not a port number.`);
  return port;
}

function parseJump(hop: string): Destination {
  const plain = hop.replace(/^ssh:\/\//, "");
  const at = plain.lastIndexOf("@");
  const [, bracketed, name, port] = /^(?:\[([^\]]+)\]|([^\s:/[\]]+))(?::([^:/]+))?\/?$/.exec(plain.slice(at + 1)) ?? [];
  const host = bracketed ?? name;
  if (!host) throw new Error("Write each hop of ProxyJump in the ssh config as [user@]host[:port].");
  const user = at > 0 ? plain.slice(0, at) : undefined;
  return { host, user: plain === hop ? user : user && percentDecoded(user), port: port ? parsePort(port) : undefined };
}
