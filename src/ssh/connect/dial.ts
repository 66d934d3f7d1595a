import { once } from "node:events";
import { connect } from "node:net";
import type { Duplex } from "node:stream";
import { type Address, formatAddress } from "../../net/address";
import { openTunnel, ProxyRefusal, type ProxyServer } from "../../net/proxy";
import { codeOf, messageOf } from "../../runtime/errors";
import { ConnectError, type ConnectFailure } from "../errors";

/** Opens a byte stream to an address, directly or through a proxy. An abort, also a later one, destroys it. */
export async function dial(address: Address, proxy: ProxyServer | undefined, signal: AbortSignal): Promise<Duplex> {
  try {
    if (proxy) return await openTunnel(proxy, address, { signal });
    // Without noDelay every small request waits about 40 ms for an acknowledgement.
    const socket = connect({ host: address.host, port: address.port, noDelay: true, signal });
    await once(socket, "connect");
    return socket;
  } catch (error) {
    const way = proxy ? ` through the proxy ${formatAddress(proxy)}` : "";
    const failure = proxy ? proxyFailure(error) : isSilentOrClosed(error) ? "unreachable" : "route";
    throw new ConnectError(failure, `Cannot reach ${formatAddress(address)}${way}: ${messageOf(error)}.`);
  }
}

/** Other errors, such as a failed name lookup or no network, say nothing about the machine. */
function isSilentOrClosed(error: unknown): boolean {
  // A name with several addresses has an error for each, and an IPv6 one often has no route.
  if (error instanceof AggregateError) return error.errors.some(isSilentOrClosed);
  return ["ECONNREFUSED", "ETIMEDOUT", "EHOSTUNREACH", "EHOSTDOWN"].includes(codeOf(error));
}

/** The answers of a proxy that put the fault on the machine. A 503 may be about the proxy itself. */
const BLAMES_MACHINE = /HTTP 50[24]|ConnectionRefused|HostUnreachable|TTLExpired/;

function proxyFailure(error: unknown): ConnectFailure {
  if (!(error instanceof ProxyRefusal)) return "route";
  if (error.about === "login") return "refused";
  return BLAMES_MACHINE.test(error.message) ? "unreachable" : "route";
}
