// A TCP relay on loopback that plays a network link: it delays, counts, and breaks when told to.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export interface Link {
  port: number;
  /** Connections so far, and the bytes that clients have sent on them. */
  connections: number;
  sent: number;
  /** Breaks every connection once `sent` passes this. */
  cutAt: number;
  /** Takes connections and bytes and passes nothing on, like a machine that is gone behind a firewall. */
  silent: boolean;
  /** The most that clients can send in a second. The rest queues. */
  bytesPerSecond: number;
  cut(): void;
  /** Holds back everything for a while, and then passes it on. */
  stall(ms: number): void;
  stop(): Promise<void>;
}

/** Relays to a port on loopback, and adds `roundTripMs` to each round trip. */
export async function startLink(to: number, roundTripMs = 0): Promise<Link> {
  const sockets = new Set<Socket>();
  let held: (() => void)[] | undefined;
  const unlessHeld = (step: () => void) => (held ? held.push(step) : step());
  const later = (step: () => void) =>
    roundTripMs > 0 ? setTimeout(unlessHeld, roundTripMs / 2, step) : unlessHeld(step);
  const relay = (from: Socket, onward: Socket) => {
    sockets.add(from);
    from.on("data", (chunk) => later(() => link.silent || onward.write(chunk)));
    from.on("error", () => {});
    from.on("close", () => {
      sockets.delete(from);
      later(() => link.silent || onward.end());
    });
  };
  const server = createServer({ noDelay: true }, (client) => {
    link.connections++;
    client.on("data", (chunk) => {
      link.sent += chunk.length;
      if (Number.isFinite(link.bytesPerSecond)) {
        client.pause();
        setTimeout(() => client.resume(), (1000 * chunk.length) / link.bytesPerSecond);
      }
      if (link.sent <= link.cutAt) return;
      link.cutAt = Number.POSITIVE_INFINITY;
      link.cut();
    });
    const upstream = connect({ host: "127.0.0.1", port: to, noDelay: true });
    relay(client, upstream);
    relay(upstream, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const link: Link = {
    port: (server.address() as AddressInfo).port,
    connections: 0,
    sent: 0,
    cutAt: Number.POSITIVE_INFINITY,
    silent: false,
    bytesPerSecond: Number.POSITIVE_INFINITY,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    stall(ms) {
      const steps: (() => void)[] = [];
      held = steps;
      setTimeout(() => {
        held = undefined;
        for (const step of steps) step();
      }, ms);
    },
    async stop() {
      link.cut();
      await once(server.close(), "close");
    },
  };
  return link;
}
