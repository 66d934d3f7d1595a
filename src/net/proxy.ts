// Tunnels through HTTP and SOCKS proxies, for the API and for SSH.
import { once } from "node:events";
import net from "node:net";
import { Duplex, PassThrough } from "node:stream";
import tls from "node:tls";
import { abandonOnAbort } from "../runtime/abort";
import { type Address, formatAddress } from "./address";
import { createTrust, type Trust } from "./trust";
import { CONNECT_OPTIONS, loadUndici, withHttpParser } from "./undici";

const ANSWER_TIMEOUT_MS = 30_000;

export interface ProxyServer extends Address {
  readonly scheme: "http" | "https" | "socks5";
  readonly user?: string;
  readonly password?: string;
}

/** The proxy was reached, and said no. `target` means that it could not reach the other end. */
export class ProxyRefusal extends Error {
  constructor(
    answer: string,
    readonly about: "login" | "permission" | "target",
  ) {
    super(answer);
  }
}

export const basicLogin = (user: string, password = "") =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

/** The proxy resolves the target's name. An abort, also a later one, destroys the tunnel. */
export async function openTunnel(
  proxy: ProxyServer,
  target: Address,
  { signal = new AbortController().signal, trust = createTrust() }: { signal?: AbortSignal; trust?: Trust } = {},
): Promise<Duplex> {
  const opening =
    proxy.scheme === "socks5" ? socksTunnel(proxy, target, signal) : httpTunnel(proxy, target, trust, signal);
  // The tunnel changes hands, and an error in between must not end the process.
  return (await abandonOnAbort(signal, opening)).on("error", () => {});
}

async function httpTunnel(proxy: ProxyServer, target: Address, trust: Trust, signal: AbortSignal): Promise<Duplex> {
  const { Pool } = await loadUndici();
  const { scheme, user, password } = proxy;
  const [origin, path] = [`${scheme}://${formatAddress(proxy)}`, formatAddress(target)];
  const headers = { host: path, ...(user && { "proxy-authorization": basicLogin(user, password) }) };
  const { statusCode, socket } = await trust(proxy, async (secureContext) => {
    // undici would check the proxy's certificate against the name in the host header, which is the target's.
    const checkServerIdentity = (_: string, shown: tls.PeerCertificate) => tls.checkServerIdentity(proxy.host, shown);
    const request = { origin, path, headers, servername: net.isIP(proxy.host) ? undefined : proxy.host };
    const connect = { ...CONNECT_OPTIONS, secureContext, checkServerIdentity, signal };
    const pool = new Pool(origin, { connect, headersTimeout: ANSWER_TIMEOUT_MS });
    return withHttpParser(() => pool.connect(request)).finally(() => pool.destroy());
  });
  if (statusCode < 300) return socket;
  socket.on("error", () => {}).destroy();
  throw new ProxyRefusal(
    `HTTP ${statusCode}`,
    statusCode >= 500 ? "target" : statusCode === 407 ? "login" : "permission",
  );
}

/** Not undici's SOCKS client, which drops bytes that arrive with the proxy's answer, as an SSH greeting does. */
async function socksTunnel(proxy: ProxyServer, { host, port }: Address, signal: AbortSignal): Promise<Duplex> {
  const { SocksClient } = await import("socks");
  const socket = net.connect({ ...CONNECT_OPTIONS, host: proxy.host, port: proxy.port, noDelay: true, signal });
  const giveUp = () => socket.destroy(new Error(`no connection within ${CONNECT_OPTIONS.timeout / 1000} s`));
  await once(socket.on("error", () => {}).once("timeout", giveUp), "connect");
  await SocksClient.createConnection({
    command: "connect",
    existing_socket: socket.setTimeout(0).setKeepAlive(true, 60_000),
    proxy: { type: 5, host: proxy.host, port: proxy.port, userId: proxy.user, password: proxy.password },
    destination: { host, port },
    timeout: ANSWER_TIMEOUT_MS,
  }).catch((error: Error) => {
    const { message } = error;
    if (/authentication/i.test(message)) throw new ProxyRefusal(message, "login");
    if (/rejected connection/.test(message))
      throw new ProxyRefusal(message, /NotAllowed/.test(message) ? "permission" : "target");
    throw error;
  });
  // The library lets the socket flow at once, which would lose a greeting before anyone listens.
  return Duplex.from({ readable: socket.pipe(new PassThrough()), writable: socket });
}
