import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { ForwardingForbidden, openTunnel, probe } from "../../src/ssh/tunnel/tunnel";
import { freePort } from "../support/sshd";
import { never, reach, targetOf } from "../support/sshd-host";
import { startLink } from "../support/sshd-link";
import { owned, server } from "../support/sshd-session";

async function tunnelTo(serve) {
  const sshd = await server();
  const link = await owned(startLink(sshd.port));
  const served = new Set();
  const service = createServer({ allowHalfOpen: true }, (socket) => {
    served.add(socket);
    serve(socket.on("error", () => {}).on("close", () => served.delete(socket)));
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void service.close());
  const host = await reach(targetOf(sshd, { port: link.port }), { waitForBoot: true });
  const failures = [];
  const remote = { host: "127.0.0.1", port: service.address().port };
  const tunnel = await openTunnel(host, remote, 0, (error) => failures.push(error.message));
  onTestFinished(() => tunnel.close());
  const dial = () => connect({ host: "127.0.0.1", port: tunnel.port, allowHalfOpen: true });
  const ask = (bytes) => buffer(dial().end(bytes));
  return { sshd, link, service, served, host, remote, tunnel, failures, dial, ask };
}
const echo = (socket) => socket.pipe(socket);

test("100 connections at once share one login, and each gets its own bytes back after it has sent its last", async () => {
  const { link, ask, served } = await tunnelTo(echo);
  const messages = Array.from({ length: 100 }, (_, n) => randomBytes(n === 0 ? 12e6 : n * 300));
  const answers = await Promise.all(messages.map(ask));
  expect(answers.filter((answer, n) => answer.equals(messages[n]))).toHaveLength(100);
  expect(link.connections).toBe(1);
  await expect.poll(() => served.size, { timeout: 20_000 }).toBe(0);
});

test("a client may go on sending after the service has ended its side", async () => {
  let received;
  const { dial } = await tunnelTo((socket) => {
    received = buffer(socket.end("bye"));
  });
  const client = dial();
  await once(client.resume(), "end");
  client.end(Buffer.alloc(9e6));
  expect((await received).length).toBe(9e6);
});

test("a client that does not read holds up no other, and its leaving ends the service's connection", async () => {
  const { dial, ask, served } = await tunnelTo(echo);
  const stuck = dial();
  stuck.write(Buffer.alloc(40e6));
  await once(stuck, "readable");
  expect(String(await ask("quick"))).toBe("quick");
  stuck.resetAndDestroy();
  await expect.poll(() => served.size, { timeout: 20_000 }).toBe(0);
});

test("a client's leaving also ends a service that has to write before it reads on", async () => {
  const { link, dial, served } = await tunnelTo((socket) =>
    socket.write(Buffer.alloc(40e6), () => socket.resume().on("end", () => socket.end())),
  );
  const client = dial();
  client.write(Buffer.alloc(40e6));
  // Once nothing moves, sshd holds bytes that the service has not taken.
  let before = 0;
  const isStuck = () => {
    const stuck = link.sent > 2e6 && link.sent === before;
    before = link.sent;
    return stuck;
  };
  await expect.poll(isStuck, { interval: 200, timeout: 20_000 }).toBe(true);
  client.resetAndDestroy();
  await expect.poll(() => served.size, { timeout: 20_000 }).toBe(0);
});

test.each([
  ["at once after a short request", 100, 0],
  ["a while after a long one", 200_000, 1_000],
])("a service that never stops sending is cut off %s", async (_, bytes, msPerPoll) => {
  const { dial, served } = await tunnelTo((socket) => {
    socket.on("data", () => {
      if (socket.bytesRead < bytes) return;
      const timer = setInterval(() => socket.write("news"), 10);
      socket.once("close", () => clearInterval(timer));
    });
  });
  const client = dial();
  client.write(Buffer.alloc(bytes));
  await once(client, "data");
  if (msPerPoll > 0) vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  client.resetAndDestroy();
  const remaining = () => {
    if (msPerPoll > 0) vi.advanceTimersByTime(msPerPoll);
    return served.size;
  };
  await expect.poll(remaining, { interval: 10, timeout: 20_000 }).toBe(0);
});

test("a dropped link resets the open connections, and new ones work, but never with another machine", async () => {
  const { sshd, link, dial, ask, failures } = await tunnelTo(echo);
  const open = dial();
  open.write("x");
  await once(open, "data");
  link.cut();
  expect((await once(open, "error"))[0].code).toBe("ECONNRESET");
  expect((await Promise.all([ask("a"), ask("b")])).join()).toBe("a,b");
  expect([link.connections, failures]).toEqual([2, []]);

  await sshd.halt();
  link.cut();
  await server({ port: sshd.port, key: sshd.key });
  await expect(ask("c")).rejects.toThrow(/ECONNRESET|EPIPE/);
  expect(failures).toEqual([expect.stringContaining("No credentials were sent")]);
});

test("it listens on loopback only, says why a connection fails, and closes with its connections", async () => {
  const { host, remote, service, served, tunnel, dial, ask, failures } = await tunnelTo(echo);
  await expect(once(connect(tunnel.port, "127.0.0.2"), "connect")).rejects.toThrow(/ECONNREFUSED|EADDRNOTAVAIL/);
  await expect(openTunnel(host, remote, tunnel.port, () => {})).rejects.toThrow(/it is in use. Leave local_port out/);
  const open = dial().on("error", () => {});
  open.write("x");
  await once(open, "data");
  service.close();
  await expect(ask("y")).rejects.toThrow(/ECONNRESET|EPIPE/);
  expect(failures).toEqual([`${host.address} cannot reach 127.0.0.1:${remote.port}: Connection refused.`]);
  await tunnel.close();
  await expect.poll(() => served.size, { timeout: 20_000 }).toBe(0);
  await expect(ask("z")).rejects.toThrow(/ECONNREFUSED/);
});

test("a server that forbids forwarding is told apart from a service that is down", async () => {
  const host = await reach(targetOf(await server({ config: ["AllowTcpForwarding no"] })));
  await expect(probe(host, { host: "127.0.0.1", port: await freePort() }, never)).rejects.toThrow(ForwardingForbidden);
});
