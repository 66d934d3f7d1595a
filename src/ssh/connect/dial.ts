import { once } from "node:events";
import http from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { Duplex, PassThrough } from "node:stream";
import tls from "node:tls";
import { messageOf } from "../../runtime/errors";
import { ConnectError } from "../errors";
import { type Address, formatAddress, type ProxyServer } from "../settings";

/** Opens a byte stream to an address, directly or through a proxy. An abort, also a later one, destroys it. */
export async function dial(address: Address, proxy: ProxyServer | undefined, signal: AbortSignal): Promise<Duplex> {
  try {
    const { host, port } = proxy ?? address;
    // Without noDelay every small request waits about 40 ms for an acknowledgement.
    const socket = connect({ host, port, noDelay: true, signal });
    await once(socket, "connect");
    if (!proxy) return socket;
    socket.on("error", () => {}); // whoever holds the tunnel sees it close
    return await (proxy.scheme === "socks5" ? socksTunnel : httpTunnel)(socket, proxy, address);
  } catch (error) {
    const way = proxy ? ` through the proxy ${formatAddress(proxy)}` : "";
    const message = messageOf(error);
    throw new ConnectError(
      proxy && /authentication/i.test(message) ? "refused" : "unreachable",
      `Cannot reach ${formatAddress(address)}${way}: ${message}.`,
    );
  }
}

async function httpTunnel(socket: Socket, proxy: ProxyServer, address: Address): Promise<Duplex> {
  const { scheme, host, user, password = "" } = proxy;
  const path = formatAddress(address);
  const login = user && { "proxy-authorization": `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` };
  const request = http.request({
    method: "CONNECT",
    path,
    headers: { host: path, ...login },
    createConnection: () =>
      scheme === "https" ? tls.connect({ socket, host, servername: isIP(host) ? undefined : host }) : socket,
  });
  const [{ statusCode }, tunnel, early] = await once(request.end(), "connect");
  if (statusCode !== 200) throw new Error(`it answered ${statusCode} ${http.STATUS_CODES[statusCode] ?? ""}`);
  tunnel.unshift(early);
  return tunnel;
}

async function socksTunnel(socket: Socket, proxy: ProxyServer, destination: Address): Promise<Duplex> {
  const { SocksClient } = await import("socks");
  await SocksClient.createConnection({
    command: "connect",
    existing_socket: socket,
    proxy: { type: 5, host: proxy.host, port: proxy.port, userId: proxy.user, password: proxy.password },
    destination: { host: destination.host, port: destination.port },
  });
  // The library lets the socket flow at once, which would lose the server's greeting before ssh2 listens.
  return Duplex.from({ readable: socket.pipe(new PassThrough()), writable: socket });
}
