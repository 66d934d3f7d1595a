import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { ClientChannel } from "ssh2";
import { type Address, formatAddress } from "../../net/address";
import { abandonOnAbort } from "../../runtime/abort";
import { codeOf, messageOf } from "../../runtime/errors";
import type { Connection } from "../connection";
import { connect, type Host } from "../host";
import { checkPeerUser } from "./peer-user";

export const LOOPBACK = "127.0.0.1";
/** The reason that RFC 4254 gives to a channel which the server's policy forbids. */
const PROHIBITED = 1;
const RECONNECTS = 3;
/** A socket's buffers take this much even if the service reads nothing. */
const SURELY_BUFFERED_BYTES = 16_384;
const LINGER_MS = 10_000;

export class ForwardingForbidden extends Error {}

export interface Tunnel {
  port: number;
  /** Stops listening, and ends the connections that are open. */
  close(): Promise<void>;
}

/**
 * Listens on loopback, and carries each connection to `remote`, as seen from the host. It does not heed the host's
 * signal: after Ctrl-C, its users may still have work to finish.
 */
export async function openTunnel(
  host: Host,
  remote: Address,
  port: number,
  onFailure: (error: unknown) => void,
): Promise<Tunnel> {
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    const gone = new AbortController();
    sockets.add(socket);
    socket.on("error", () => {}); // it closes next
    socket.once("close", () => {
      sockets.delete(socket);
      gone.abort();
    });
    checkPeerUser(socket)
      .then(() => forward(host, remote, gone.signal))
      .then(
        ({ channel, connection }) => (socket.destroyed ? discard(channel) : join(socket, channel, connection)),
        (error) => {
          if (socket.destroyed) return;
          onFailure(error);
          socket.resetAndDestroy();
        },
      );
  });
  await once(server.listen(port, LOOPBACK), "listening").catch((error) => {
    const cause = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new Error(`Cannot listen on port ${port}: ${cause}. Leave local_port out, and a free one is chosen.`);
  });
  server.on("error", onFailure);
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), "close");
    },
  };
}

/** Throws unless the host can connect to `remote` now. */
export async function probe(host: Host, remote: Address, signal: AbortSignal): Promise<void> {
  discard((await forward(host, remote, signal)).channel);
}

/** Opens a channel, over a new connection to the same machine if the last one has broken. */
async function forward({ target, options, address }: Host, remote: Address, signal: AbortSignal) {
  for (let reconnects = 0; ; reconnects++) {
    const { connection } = await connect(target, { ...options, signal });
    const opening = connection.forward(remote);
    try {
      return { channel: await abandonOnAbort(signal, opening), connection };
    } catch (error) {
      opening.then(discard, () => {});
      signal.throwIfAborted();
      if (!connection.alive && reconnects < RECONNECTS) continue;
      if (error instanceof Error && "reason" in error && error.reason === PROHIBITED) {
        throw new ForwardingForbidden(
          `${address} does not forward connections to ${formatAddress(remote)}. Check AllowTcpForwarding and ` +
            "PermitOpen in its sshd_config, and the key's options in authorized_keys.",
        );
      }
      const cause = messageOf(error).replace("(SSH) Channel open failure: ", "");
      throw new Error(`${address} cannot reach ${formatAddress(remote)}: ${cause}.`);
    }
  }
}

/** A channel closes only once all that it received has been read. */
function discard(channel: ClientChannel): void {
  channel.unpipe().resume().close();
}

/**
 * Once a channel is closed, sshd reads nothing more from the service, but keeps its socket until it has delivered what
 * it holds. A service that has to write before it reads on would then wait for ever. So the service first gets the end
 * of its input, and time in which its output is taken and dropped.
 */
function discardAfterLingering(channel: ClientChannel): void {
  channel.unpipe().resume().eof();
  const timer = setTimeout(() => channel.close(), LINGER_MS).unref();
  channel.once("close", () => clearTimeout(timer));
}

/** Each direction may end on its own, and each goes only as fast as its reader. */
function join(socket: Socket, channel: ClientChannel, connection: Connection): void {
  channel.on("error", () => {}); // a write after the other side has closed
  // A reset tells the client that what it got may be cut short.
  channel.once("end", () => (connection.alive || socket.destroyed ? socket.end() : socket.resetAndDestroy()));
  channel.once("close", () => socket.unpipe().resume().destroySoon());
  socket.once("close", () => {
    // After an orderly end, the channel still sends what it holds, and then closes by itself.
    if (socket.readableEnded && socket.writableFinished) return;
    if (socket.bytesRead > SURELY_BUFFERED_BYTES) discardAfterLingering(channel);
    else discard(channel);
  });
  socket.pipe(channel).pipe(socket, { end: false });
}
