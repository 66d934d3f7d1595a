import { once } from "node:events";
import http from "node:http";
import net, { type Socket } from "node:net";
import tls, { type SecureContext } from "node:tls";
import { abandonOnAbort, withTimeout } from "../runtime/abort";
import { codeOf, messageOf } from "../runtime/errors";
import { type Address, addressOf, formatAddress, type ProxyServer, proxyFor, SettingError } from "./proxy-settings";
import { readSystemTrust } from "./system-trust";

const CONNECT_TIMEOUT_MS = 10_000;
const PROXY_TIMEOUT_MS = 30_000;
/** Node gives up on each of a host's addresses but the last after 250 ms, which is too soon for a distant host. */
const ADDRESS_TIMEOUT_MS = 2000;
const UNKNOWN_AUTHORITY = /^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|SELF_SIGNED/;

export type Dial = (url: URL) => Promise<Socket>;

/** Opens connections that are ready for a request: through the proxy, and with the certificate checked. */
export function createDialer(): Dial {
  net.setDefaultAutoSelectFamilyAttemptTimeout(ADDRESS_TIMEOUT_MS);
  const sessions = new Map<string, Buffer>();
  const needSystemTrust = new Set<string>();
  let system: { context: SecureContext; problems: string[] } | undefined;

  /** Node's own authorities come first, so the system's store is read only for a server that needs it. */
  async function secure(address: Address, open: () => Promise<Socket>): Promise<Socket> {
    const { host } = address;
    const name = formatAddress(address);
    const trust = needSystemTrust.has(name) ? system : undefined;
    const socket = tls.connect({
      socket: await open(),
      host,
      servername: net.isIP(host) ? undefined : host,
      secureContext: trust?.context,
      session: sessions.get(name),
      ALPNProtocols: ["http/1.1"],
    });
    socket.on("session", (session) => sessions.set(name, session));
    try {
      await once(socket, "secureConnect");
      return socket;
    } catch (error) {
      sessions.delete(name);
      if (!UNKNOWN_AUTHORITY.test(codeOf(error))) throw error;
      if (trust) {
        const cause = `the certificate of ${name} is not from a trusted authority (${messageOf(error)}).`;
        const cure = "Add the authority to the system's trust store, or name its PEM file in SSL_CERT_FILE";
        throw new SettingError([cause, ...trust.problems, cure].join(" "));
      }
      system ??= loadSystemTrust();
      needSystemTrust.add(name);
      return secure(address, open);
    }
  }

  async function throughProxy(proxy: ProxyServer, target: Address, signal: AbortSignal): Promise<Socket> {
    const open = () => connect(proxy, signal);
    try {
      const socket = await (proxy.scheme === "https" ? secure(proxy, open) : open());
      return await (proxy.scheme === "socks5" ? socksTunnel : httpTunnel)(socket, proxy, target);
    } catch (error) {
      if (error instanceof SettingError) throw error;
      throw Object.assign(new Error(`${proxy.label} failed: ${messageOf(error)}`), { code: codeOf(error) });
    }
  }

  return async (url) => {
    const target = addressOf(url);
    const proxy = proxyFor(url);
    const limit = proxy ? PROXY_TIMEOUT_MS : CONNECT_TIMEOUT_MS;
    const late = () => new Error(`no connection within ${limit / 1000} s${proxy ? ` through ${proxy.label}` : ""}`);
    return withTimeout(undefined, limit, (signal) => {
      const open = () => (proxy ? throughProxy(proxy, target, signal) : connect(target, signal));
      return abandonOnAbort(signal, url.protocol === "https:" ? secure(target, open) : open(), late);
    });
  };
}

function loadSystemTrust() {
  const { certificates, problems } = readSystemTrust();
  // As in Go, a listed certificate is trusted even if its own issuer is not listed.
  return { context: tls.createSecureContext({ ca: certificates, allowPartialTrustChain: true }), problems };
}

async function connect({ host, port }: Address, signal: AbortSignal): Promise<Socket> {
  const socket = net.connect({ host, port, signal, noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 });
  // The socket changes hands several times, and an error in between must not end the process.
  socket.on("error", () => {});
  await once(socket, "connect");
  return socket;
}

async function httpTunnel(socket: Socket, { user, password, label }: ProxyServer, target: Address): Promise<Socket> {
  const path = formatAddress(target);
  const headers = { host: path, ...(user && { "proxy-authorization": basicLogin(user, password) }) };
  const request = http.request({ method: "CONNECT", path, headers, createConnection: () => socket });
  // Node would ask the proxy to close the connection.
  request.removeHeader("connection");
  const [{ statusCode }] = await once(request.end(), "connect");
  if (statusCode < 300) return socket;
  socket.destroy();
  if (statusCode >= 500) throw new Error(`it answered HTTP ${statusCode}`);
  throw refusal(label, `HTTP ${statusCode}`, statusCode === 407);
}

async function socksTunnel(socket: Socket, proxy: ProxyServer, destination: Address): Promise<Socket> {
  const { SocksClient } = await import("socks");
  const { host, port, user: userId, password, label } = proxy;
  await SocksClient.createConnection({
    command: "connect",
    existing_socket: socket,
    proxy: { type: 5, host, port, userId, password },
    destination,
  }).catch((error: Error) => {
    const isAboutLogin = /authentication/i.test(error.message);
    throw isAboutLogin || /NotAllowed/.test(error.message) ? refusal(label, error.message, isAboutLogin) : error;
  });
  return socket;
}

function refusal(label: string, answer: string, isAboutLogin: boolean): SettingError {
  const cure = isAboutLogin
    ? "Check the login in that variable"
    : "Have it allow this host, or list the host in NO_PROXY";
  return new SettingError(`${label} refused the connection (${answer}). ${cure}`);
}

export const basicLogin = (user: string, password: string) =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
