// Needs root, to connect as another user.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { openTunnel } from "../../src/ssh/tunnel/tunnel";
import { reach, targetOf } from "../support/sshd-host";
import { server } from "../support/sshd-session";

const NOBODY = 65_534;

test("only our own user gets through a tunnel, over an IPv4 or an IPv6 socket", async () => {
  let served = 0;
  const service = createServer((socket) => socket.on("error", () => {}).end(`${++served}`));
  await once(service.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void service.close());
  const failures = [];
  const remote = { host: "127.0.0.1", port: service.address().port };
  const tunnel = await openTunnel(await reach(targetOf(await server())), remote, 0, ({ message }) =>
    failures.push(message),
  );
  onTestFinished(() => tunnel.close());

  // The second has closed its socket before we look, and the kernel then lists it as root's.
  for (const then of ["cat <&3", "echo hello >&3"]) {
    const script = `exec 3<>/dev/tcp/127.0.0.1/${tunnel.port}; ${then}`;
    await new Promise((done) => execFile("bash", ["-c", script], { uid: NOBODY, cwd: "/" }, done));
  }
  await expect.poll(() => failures.length, { timeout: 20_000 }).toBe(2);
  expect(failures[0]).toMatch(`from another user (ID ${NOBODY}) was refused`);
  expect(await text(connect(tunnel.port, "127.0.0.1"))).toBe("1");
  expect(await text(connect(tunnel.port, "::ffff:127.0.0.1"))).toBe("2");
});
