// What an OpenSSH client config says about one host. The library only splits lines: its own evaluation follows no
// Include, and runs programs for `Match exec` and for canonical names.
import { userInfo } from "node:os";
import { type Directive, includedFiles, readDirectives } from "./config-lines";
import { expandTokens, matchesAny } from "./patterns";

export interface HostConfig {
  hostName?: string;
  hostKeyAlias?: string;
  user?: string;
  port?: number;
  /** With their tokens, which depend on the user and the port that are chosen in the end. */
  identityFiles: string[];
  /** From the first hop to the last. */
  jumps: Jump[];
  proxyCommand?: string;
}

export interface Jump {
  host: string;
  user?: string;
  port?: number;
}

const SETTINGS = ["hostname", "hostkeyalias", "user", "port", "identityfile", "proxyjump", "proxycommand"];
/** OpenSSH's limit. */
const MAX_INCLUDE_DEPTH = 16;

/** The first value of each setting wins, as in OpenSSH. `user` is the login, if that is decided already. */
export async function readHostConfig(file: string, alias: string, user?: string): Promise<HostConfig> {
  const first = new Map<string, Directive>();
  const identityFiles = new Set<string>();
  const valueAt = (keyword: string) => first.get(keyword)?.values[0];
  const hostName = () => {
    const { values: [name] = [], place = "" } = first.get("hostname") ?? {};
    return name && expandTokens(name, { h: () => alias }, `${place}: HostName`);
  };
  const subjects: Subjects = new Map([
    ["host", () => hostName() ?? alias],
    ["originalhost", () => alias],
    ["user", () => user ?? valueAt("user") ?? "root"],
    ["localuser", () => userInfo().username],
  ]);

  async function apply(path: string, depth: number): Promise<void> {
    let applies: boolean | Error = true;
    for (const directive of await readDirectives(path, [...SETTINGS, "host", "match", "include"])) {
      const { keyword, values, place } = directive;
      // ProxyJump and ProxyCommand compete for one place.
      const slot = keyword.startsWith("proxy") ? "proxy" : keyword;
      if (keyword === "host") applies = matchesAny(values, alias);
      else if (keyword === "match") applies = evaluateMatch(directive, subjects);
      else if (!applies || first.has(slot)) continue;
      else if (applies instanceof Error) throw applies;
      else if (keyword === "identityfile") identityFiles.add(values.join(" "));
      else if (keyword !== "include") first.set(slot, directive);
      else if (depth === MAX_INCLUDE_DEPTH) throw new Error(`${place}: the files include each other without end.`);
      else for (const pattern of values) for (const one of await includedFiles(pattern)) await apply(one, depth + 1);
    }
  }
  await apply(file, 0);

  const port = first.get("port");
  const proxy = isNone(valueAt("proxy")) ? undefined : first.get("proxy");
  return {
    hostName: hostName(),
    hostKeyAlias: valueAt("hostkeyalias"),
    user: valueAt("user"),
    port: port && parsePort(port.values.join(" "), port.place),
    identityFiles: [...identityFiles].filter((path) => !isNone(path)),
    jumps: proxy?.keyword === "proxyjump" ? parseJumps(proxy) : [],
    proxyCommand: proxy?.keyword === "proxycommand" ? proxy.values[0] : undefined,
  };
}

const isNone = (value: string | undefined) => value?.toLowerCase() === "none";

type Subjects = ReadonlyMap<string, () => string>;

/** An error stands for "cannot tell". It counts only if the section would set something that we use. */
function evaluateMatch({ values, place }: Directive, subjects: Subjects): boolean | Error {
  let outcome: true | Error = true;
  for (let at = 0; at < values.length; at++) {
    const word = values[at]?.toLowerCase() ?? "";
    const criterion = word.replace(/^!/, "");
    const patterns = ["all", "final", "canonical"].includes(criterion) ? [] : (values[++at]?.split(",") ?? []);
    const subject = subjects.get(criterion);
    if (subject || criterion === "all") {
      if ((!subject || matchesAny(patterns, subject())) === word.startsWith("!")) return false;
    } else {
      const cure = "Use a Host section, or give config_file a file without this one.";
      outcome = new Error(`${place}: "Match ${criterion}" is not supported, and may apply to this host. ${cure}`);
    }
  }
  return outcome;
}

function parsePort(text: string, place: string): number {
  const port = /^\d+$/.test(text) ? Number(text) : 0;
  if (port < 1 || port > 65_535) throw new Error(`${place}: ${JSON.stringify(text)} is not a port from 1 to 65535.`);
  return port;
}

function parseJumps({ values, place }: Directive): Jump[] {
  return values
    .join()
    .split(",")
    .map((hop) => {
      const [, user, bracketed, plain, port] =
        /^(?:ssh:\/\/)?(?:(\S+)@)?(?:\[(\S+)\]|([^\s:/@]+))(?::(\w+))?$/i.exec(hop.trim()) ?? [];
      const host = bracketed ?? plain;
      if (!host) throw new Error(`${place}: write each hop of ProxyJump as [user@]host[:port], with commas between.`);
      return { host, user, port: port ? parsePort(port, place) : undefined };
    });
}
