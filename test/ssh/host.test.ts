import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { freePort, type SshdOptions, startSshd } from "../support/sshd";
import { output, reach, targetOf } from "../support/sshd-host";
import { generateKey } from "../support/sshd-keys";
import { startLink } from "../support/sshd-link";
import { PROXY_LOGIN, startHttpProxy, startSocksProxy } from "../support/sshd-proxies";

async function owned<T extends { stop(): unknown }>(starting: Promise<T>): Promise<T> {
  const thing = await starting;
  onTestFinished(async () => void (await thing.stop()));
  return thing;
}
const server = (options?: SshdOptions) => owned(startSshd(options));
const logins = (sshd) => sshd.log().match(/Accepted publickey/g)?.length ?? 0;

test("connecting waits for a machine that boots and then installs the key", async () => {
  const { directory, user } = await server();
  const key = await generateKey(`${directory}/late`);
  const port = await freePort();
  const target = { host: "127.0.0.1", port, credentials: { user, privateKey: key.privateKey } };
  await expect(reach(target)).rejects.toThrow(/Cannot reach 127.0.0.1:\d+: connect ECONNREFUSED/);
  const connecting = reach(target, { waitForBoot: true });
  await sleep(100);
  const booted = await server({ port });
  await expect.poll(booted.log, { timeout: 10_000 }).toMatch(/Failed publickey/);
  booted.authorize(key.publicKey);
  expect(await output(await connecting, ["echo up"])).toBe("up\n");
});

test("a silent machine costs one timeout, however many ask, and an abort ends the wait", async () => {
  const sshd = await server();
  const link = await owned(startLink(sshd.port));
  link.silent = true;
  const target = targetOf(sshd, { port: link.port });
  await expect(reach(target, { timeoutMs: 200 })).rejects.toThrow(/No answer .* Gave up after 0.2 s/);
  await expect(reach(target, { timeoutMs: 1e6 })).rejects.toThrow(/Gave up after 0.2 s/);
  await expect(reach(target, { waitForBoot: true, signal: AbortSignal.timeout(50) })).rejects.toThrow(/aborted/);
  expect(link.connections).toBe(1);
});

test.each([[[]], [["MaxSessions 1"]]])("40 commands at once share one connection (%j)", async (config) => {
  const sshd = await server({ config });
  const fingerprint = sshd.hostKeys[0].fingerprint;
  const numbers = Array.from({ length: 40 }, (_, n) => `${n}\n`);
  const echo = async (n: string, index: number) =>
    output(await reach(targetOf(sshd, index % 2 ? { fingerprint } : {})), [`echo ${n}`]);
  expect(await Promise.all(numbers.map(echo))).toEqual(numbers);
  expect(logins(sshd)).toBe(1);
  if (config.length === 0) expect(sshd.log()).not.toMatch(/no more sessions/);
});

test("a broken connection is made again, but only to the same machine", async () => {
  const sshd = await server();
  const link = await owned(startLink(sshd.port));
  const host = await reach(targetOf(sshd, { port: link.port }));
  link.cut();
  expect(await output(host, ["echo again"])).toBe("again\n");
  await sshd.halt();
  link.cut();
  const rebuilt = await server({ port: sshd.port, key: sshd.key });
  await expect(output(host, ["true"])).rejects.toMatchObject({ failure: "host-key" });
  expect(logins(rebuilt)).toBe(0);
});

test("a login that gets no shell is told what the machine said", async () => {
  const sshd = await server();
  writeFileSync(`${sshd.home}/.rc`, `echo 'Please login as the user "ubuntu".'; exit 0`);
  await expect(output(await reach(targetOf(sshd)), ["true"])).rejects.toThrow(
    /said: Please login as.*needs a POSIX shell/s,
  );
});

describe("a bastion", () => {
  test("is shared by the machines behind it, and has its own key checked", async () => {
    const [jump, one, two] = await Promise.all([server(), server(), server({ hostKeys: ["ed25519", "rsa"] })]);
    const bastion = targetOf(jump);
    const hosts = await Promise.all([
      reach(targetOf(one, { bastion })),
      reach(targetOf(two, { bastion, fingerprint: two.hostKeys[1].fingerprint })),
    ]);
    expect(await Promise.all(hosts.map((host) => output(host, ["pwd"])))).toEqual([`${one.home}\n`, `${two.home}\n`]);
    expect([hosts[0].target.bastion?.fingerprint, logins(jump)]).toEqual([jump.hostKeys[0].fingerprint, 1]);

    const wrong = { ...bastion, fingerprint: one.key.fingerprint };
    await expect(reach(targetOf(one, { bastion: wrong }))).rejects.toMatchObject({ target: { port: jump.port } });
    await expect(reach(targetOf(one, { bastion, port: await freePort() }))).rejects.toThrow(/bastion cannot reach/);
  });

  test("that breaks fails the command, and the next one reconnects", async () => {
    const [jump, sshd] = await Promise.all([server(), server()]);
    const link = await owned(startLink(jump.port));
    const host = await reach(targetOf(sshd, { bastion: targetOf(jump, { port: link.port }) }));
    await expect(output(host, ["echo", "sleep 0.2"], { stdout: link.cut })).rejects.toThrow(/broke/);
    expect(await output(host, ["sleep 0.3; echo again"])).toBe("again\n");
  });
});

test.each([
  ["http", startHttpProxy],
  ["socks5", startSocksProxy],
] as const)("a %s proxy carries the connection and resolves the name", async (scheme, start) => {
  const sshd = await server();
  const { port, requests } = await owned(start());
  const proxy = { scheme, host: "127.0.0.1", port, ...PROXY_LOGIN };
  expect(await output(await reach(targetOf(sshd, { host: "localhost", proxy })), ["echo via"])).toBe("via\n");
  expect(requests).toEqual([`localhost:${sshd.port}`]);
  const refused = reach(targetOf(sshd, { proxy: { ...proxy, password: "wrong" } }));
  await expect(refused).rejects.toMatchObject({ failure: "refused", message: expect.not.stringContaining("wrong") });
});
