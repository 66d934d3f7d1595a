import { unescape as percentDecode } from "node:querystring";
import ipaddr from "ipaddr.js";
import { type Address, formatAddress, SettingError } from "../net/address";
import type { ProxyServer } from "../net/proxy";
import { isLoopback } from "./endpoint";

export interface NamedProxy extends ProxyServer {
  /** For messages. It holds no login. */
  readonly label: string;
}

const SOCKS = { scheme: "socks5", port: 1080 } as const;
const PROTOCOLS: { readonly [protocol: string]: Pick<ProxyServer, "scheme" | "port"> } = {
  "http:": { scheme: "http", port: 80 },
  "https:": { scheme: "https", port: 443 },
  "socks:": SOCKS,
  "socks5:": SOCKS,
  "socks5h:": SOCKS,
};

export const addressOf = ({ hostname, port, protocol }: URL): Address => ({
  host: hostname.replace(/^\[|\]$/g, ""),
  port: Number(port || PROTOCOLS[protocol]?.port),
});

/** The proxy that the environment names for a URL, if any. As in Go, loopback never has one. */
export function proxyFor(url: URL, env = process.env): NamedProxy | undefined {
  const firstSet = (...names: string[]) =>
    names.map((name) => ({ name, value: env[name]?.trim() ?? "" })).find(({ value }) => value);
  const forHttps = url.protocol === "https:" ? ["https_proxy", "HTTPS_PROXY"] : [];
  const variable = firstSet(...forHttps, "http_proxy", "HTTP_PROXY");
  if (!variable || isLoopback(url)) return undefined;
  const exceptions = firstSet("no_proxy", "NO_PROXY")?.value.split(/[,\s]+/) ?? [];
  return exceptions.some((entry) => covers(entry, url)) ? undefined : parseProxy(variable.name, variable.value);
}

function parseProxy(name: string, value: string): NamedProxy {
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  const scheme = url && PROTOCOLS[url.protocol]?.scheme;
  if (!scheme || !url.hostname) {
    // The value is not repeated, since it may hold a password.
    throw new SettingError(
      `${name} is not the address of an http, https, socks5 or socks5h proxy. Write it like http://proxy.example.com:3128, and percent-encode any login`,
    );
  }
  const address = addressOf(url);
  const label = `the proxy ${formatAddress(address)} from ${name}`;
  return { ...address, scheme, user: percentDecode(url.username), password: percentDecode(url.password), label };
}

/** Whether an entry of NO_PROXY covers a URL. No name is resolved for this. */
function covers(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const { host, port } = addressOf(url);
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(host) ? ipaddr.process(host) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const bracketed = ipaddr.IPv6.isValid(entry) ? `[${entry}]` : entry;
  const [, name = "", onlyPort] = /^(?:\*?\.)?([^/]+?)(?::(\d+))?$/.exec(bracketed) ?? [];
  // This gives letter case, IPv6 and international names the spelling that they have in `url`.
  const domain = URL.parse(`http://${name}`)?.hostname;
  if (!domain || (onlyPort && Number(onlyPort) !== port)) return false;
  return url.hostname === domain || url.hostname.endsWith(`.${domain}`);
}
