// When a destroy may go on without its machine.
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { isGone } from "../../src/services/remote/machine";
import { freePort } from "../support/sshd";
import { output } from "../support/sshd-host";
import { startLink } from "../support/sshd-link";
import { owned, server, session } from "../support/sshd-session";
import { login } from "../support/sshd-terraform";

const destroy = (ssh) => session({ timeout: "3s", ...ssh }, { purpose: "destroy" });
const verdict = (ssh) =>
  destroy(ssh).then(
    () => "reached",
    (error) => (isGone(error) ? "gone" : error.message),
  );
const through = ({ port }) => ({ bastion_host: "127.0.0.1", bastion_port: port });

async function listener(onConnection) {
  const listening = createServer((socket) => onConnection(socket.on("error", () => {}))).listen(0, "127.0.0.1");
  onTestFinished(() => void listening.close());
  await once(listening, "listening");
  return listening.address().port;
}

test("a server that restarts during the wait is reached, and so is one that comes back after it", async () => {
  const sshd = await server();
  const [port, latePort] = [await freePort(), await freePort()];
  const waiting = destroy({ ...login(sshd), port, timeout: "8s" });
  expect(await verdict({ ...login(sshd), port: latePort, timeout: "1s" })).toBe("gone");
  await sleep(500);
  await Promise.all([port, latePort].map((one) => server({ port: one, key: sshd.key })));
  expect(await output((await waiting).host, ["echo in"])).toBe("in\n");
  expect(await verdict({ ...login(sshd), port: latePort, timeout: "8s" })).toBe("reached");
});

test("only a host that is itself silent or closed counts as gone", async () => {
  const sshd = await server();
  const noForwarding = await server({ key: sshd.key, config: ["AllowTcpForwarding no"] });
  const [silent, frozen] = await Promise.all([owned(startLink(sshd.port)), owned(startLink(sshd.port))]);
  const closed = { port: await freePort() };
  const answering = (answer) =>
    listener((socket) => socket.once("data", () => socket.end(`HTTP/1.1 ${answer}\r\n\r\n`)));
  const viaProxy = (proxy_port) => ({ proxy_host: "127.0.0.1", proxy_port });
  // These bastions are logged in to beforehand, so that a slow login takes none of the short wait.
  for (const bastion of [sshd, noForwarding, frozen]) {
    await session({ ...login(sshd), ...through(bastion) }, { purpose: "refresh" }).catch(() => {});
  }
  silent.silent = true;
  frozen.silent = true;

  const gone = [
    closed,
    { port: silent.port },
    { ...closed, ...through(sshd) },
    { port: silent.port, ...through(sshd) },
    viaProxy(await answering("502 Bad Gateway")),
  ];
  const stillThere = [
    through(closed),
    through(silent),
    { ...closed, ...through(frozen) },
    through(noForwarding),
    viaProxy(closed.port),
    viaProxy(silent.port),
    viaProxy(await answering("403 Forbidden")),
    viaProxy(await answering("503 Service Unavailable")),
    { proxy_command: "exit 255" },
    { proxy_command: "exec sleep 9" },
    { port: await listener((socket) => socket.destroy()) },
    { port: await listener((socket) => socket.write("SSH-2.0-overloaded\r\n")) },
  ];
  const verdicts = await Promise.all([...gone, ...stillThere].map((ssh) => verdict({ ...login(sshd), ...ssh })));
  expect(verdicts).toEqual([
    ...gone.map(() => "gone"),
    ...stillThere.map(() => expect.stringMatching(/stays in state.*terraform state rm/)),
  ]);
});
