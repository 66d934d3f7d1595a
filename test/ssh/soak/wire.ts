// The network between the provider and a host. Faults wait on it for a number of packets to pass.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export async function startWire(port) {
  const pairs = new Set();
  let triggers = [];

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const upstream = connect({ host: "127.0.0.1", port: wire.port, noDelay: true, allowHalfOpen: true });
    const pair = { client, upstream, thawed: undefined };
    pairs.add(pair);
    let queue = Promise.resolve();
    const pass = (step) => {
      const { thawed } = pair;
      const delay = wire.delayMs > 0 && sleep(wire.delayMs);
      queue = Promise.all([queue, thawed, delay]).then(step);
    };
    const count = () => {
      const due = triggers.filter((trigger) => --trigger.packets <= 0);
      triggers = triggers.filter((trigger) => !due.includes(trigger));
      for (const { action } of due) action();
    };
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      from.on("error", () => {});
      from.on("data", (chunk) => {
        count();
        if (!from.destroyed) pass(() => to.destroyed || to.write(chunk));
      });
      for (const event of ["end", "close"]) from.once(event, () => pass(() => to.end()));
    }
    upstream.once("close", () => pairs.delete(pair));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const wire = {
    /** Where clients connect, and where new connections lead. */
    address: server.address().port,
    port,
    delayMs: 0,
    after: (packets, action) => triggers.push({ packets, action }),
    disarm() {
      triggers = [];
      wire.delayMs = 0;
    },
    /** Breaks the connections. What a frozen one holds is still on its way to the host. */
    cut() {
      for (const { client } of pairs) client.destroy();
    },
    /** Holds back everything on the open connections, and gives the function that lets it through. */
    freeze() {
      const frozen = [...pairs].filter(({ thawed }) => !thawed);
      let thaw;
      const thawed = new Promise((resolve) => {
        thaw = resolve;
      });
      for (const pair of frozen) pair.thawed = thawed;
      return () => {
        for (const pair of frozen) if (pair.thawed === thawed) pair.thawed = undefined;
        thaw();
      };
    },
    /** Whether sshd has yet to notice that a connection has ended. */
    isClosing: () => [...pairs].some(({ client, thawed }) => client.destroyed && !thawed),
    async stop() {
      for (const { client, upstream } of pairs) for (const socket of [client, upstream]) socket.destroy();
      await once(server.close(), "close");
    },
  };
  return wire;
}
