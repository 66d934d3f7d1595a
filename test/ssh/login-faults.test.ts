import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { capture } from "../../src/ssh/commands/execute";
import { parsePrivateKey } from "../../src/ssh/connect/private-key";
import { strings } from "../../src/ssh/connect/wire";
import { probe } from "../../src/ssh/tunnel/tunnel";
import { never, output, reach, targetOf } from "../support/sshd-host";
import { generateKey, startAgent } from "../support/sshd-keys";
import { startLink } from "../support/sshd-link";
import { owned, server, session } from "../support/sshd-session";
import { login } from "../support/sshd-terraform";

test("a server that wants two keys gets both, and one that wants more than we have fails at once", async () => {
  const sshd = await server({ config: ["AuthenticationMethods publickey,publickey"] });
  const second = await generateKey(join(sshd.directory, "second"), "rsa");
  sshd.authorize(second.publicKey);
  const agent = await owned(startAgent(join(sshd.directory, "agent"), [second]));
  const target = targetOf(sshd);
  const host = await reach({ ...target, credentials: { ...target.credentials, agent } });
  expect(await output(host, ["echo in"])).toBe("in\n");
  await expect(reach(target, { waitForBoot: true, timeoutMs: 1e6 })).rejects.toThrow(
    /it accepted the key, but also wants a login by publickey\.$/,
  );
});

test("agent_identity may be a public key or a fingerprint, and one that matches nothing draws a warning", async () => {
  const sshd = await server({ config: ["MaxAuthTries 2"] });
  const strangers = await Promise.all([1, 2, 3, 4].map((n) => generateKey(join(sshd.directory, `key${n}`))));
  const { socket } = await owned(startAgent(join(sshd.directory, "agent"), [...strangers.slice(1), sshd.key]));
  vi.stubEnv("SSH_AUTH_SOCK", socket);
  onTestFinished(() => void vi.unstubAllEnvs());
  const byAgent = { ...login(sshd), agent: true, private_key_path: undefined };
  await expect(session(byAgent, { purpose: "refresh" })).rejects.toThrow(/too many keys.*Set agent_identity/s);
  for (const agent_identity of [sshd.key.publicKey, sshd.key.fingerprint]) {
    expect((await session({ ...byAgent, agent_identity }, { purpose: "refresh" })).warnings).toEqual([]);
  }
  const { warnings } = await session({ ...login(sshd), agent: true, agent_identity: strangers[0].privateKey });
  expect(warnings).toEqual([expect.stringMatching(/^agent_identity matches no key: [^-]*ssh-add -L` lists them.$/)]);
});

// Each case waits for over 8 seconds, so they run side by side.
test("the short limit ends the wait for a dead machine, and not for a slow login", async () => {
  const brief = { timeoutMs: 8_000, slowLoginMs: 60_000 };
  const sshd = await server();

  async function slowToAccept() {
    // sshd runs the command twice: for the offer, and for the signature.
    const command = `AuthorizedKeysCommand /bin/sh -c "sleep 4.5; cat ${sshd.key.path}.pub"`;
    const config = ["AuthorizedKeysFile none", command, `AuthorizedKeysCommandUser ${sshd.user}`];
    const slow = await server({ key: sshd.key, config });
    const impatient = session({ ...login(slow), timeout: "8s" }, { purpose: "refresh" }).catch((error) => error);
    const { host } = await session({ ...login(slow), timeout: "2m" }, { purpose: "refresh" });
    expect(await impatient).toMatchObject({ failure: "refused", message: expect.stringContaining("raise timeout") });
    expect(await output(host, ["echo in"])).toBe("in\n");
  }

  async function slowToStartShell() {
    const slow = await server();
    writeFileSync(join(slow.home, ".rc"), "sleep 9");
    expect(await output(await reach(targetOf(slow), brief), ["echo in"])).toBe("in\n");
  }

  async function slowToOpenSession(asBastion) {
    const link = await owned(startLink(sshd.port, 200));
    const slow = targetOf(sshd, { port: link.port });
    const first = await reach(slow, brief);
    // Like sshd while PAM sets up the session, the link passes on nothing after the login is accepted.
    link.stall(9_500);
    const host = asBastion ? await reach(targetOf(sshd, { bastion: slow }), brief) : first;
    expect([await output(host, ["echo in"]), link.connections]).toEqual(["in\n", 1]);
  }

  async function goneSilent(use, before = undefined) {
    const link = await owned(startLink(sshd.port));
    const target = targetOf(sshd, { port: link.port });
    // Logging in first leaves the short timeout nothing to wait for but the silence.
    await reach(target);
    const host = await reach(target, { timeoutMs: 2_000, waitForBoot: true });
    await expect.poll(() => host.connection.settling, { timeout: 20_000 }).toBe(false);
    await before?.(host);
    link.silent = true;
    await expect(use(host)).rejects.toThrow(/No answer/);
  }

  const leaveShellOpen = (host) => capture(host, [":"], false, "reads");

  await Promise.all([
    slowToAccept(),
    slowToStartShell(),
    slowToOpenSession(false),
    slowToOpenSession(true),
    goneSilent((host) => output(host, [":"])),
    goneSilent((host) => output(host, [":"]), leaveShellOpen),
    goneSilent(leaveShellOpen, leaveShellOpen),
    goneSilent((host) => probe(host, sshd, never)),
  ]);
});

describe("key exchange", () => {
  test("a fixed group is preferred to one that the server picks", async () => {
    const offered = "diffie-hellman-group-exchange-sha256,diffie-hellman-group14-sha256";
    const sshd = await server({ config: [`KexAlgorithms ${offered}`, "LogLevel DEBUG1"] });
    await reach(targetOf(sshd));
    expect(sshd.log()).toContain("kex: algorithm: diffie-hellman-group14-sha256");
  });

  test.each([
    [
      "KexAlgorithms sntrup761x25519-sha512@openssh.com",
      /no post-quantum ones, only curve25519-sha256, .* KexAlgorithms/,
    ],
    ["Ciphers aes128-cbc", /offers no cipher that this provider has. Allow "aes128-gcm@openssh.com" under Ciphers/],
  ])("%s is explained at once", async (line, message) => {
    const sshd = await server({ config: [line] });
    await expect(reach(targetOf(sshd), { waitForBoot: true, timeoutMs: 1e6 })).rejects.toThrow(message);
  });
});

test("a key that cannot be read is named with its cure, and never quoted", async () => {
  const sshd = await server();
  const { privateKey, path } = sshd.key;
  const putty = "PuTTY-User-Key-File-3: ssh-ed25519\r\nEncryption: none\r\nPrivate-Lines: 1\r\nSECRET\r\n";
  const hardware = Buffer.concat([
    Buffer.from("openssh-key-v1\0"),
    strings("none", "none", "", "", strings("sk-ssh-ed25519@openssh.com", "SECRET")),
  ]);
  const mistakes = [
    [`\uFEFF${putty}`, /PuTTY's format. Convert it with `puttygen/],
    ["---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\nSECRET\n", /ssh-keygen -i/],
    [privateKey.replace(/\n[^-]+\n/, `\n${hardware.toString("base64")}\n`), /hardware security key.*ssh-add/],
    [privateKey.replaceAll("\n", "\\n"), /line breaks are lost/],
    [privateKey.replaceAll("\n", " "), /line breaks are lost/],
    [btoa(privateKey), /base64decode/],
    [path, /Use private_key_path/],
    [String(Buffer.from(privateKey, "utf16le")), /UTF-16/],
  ];
  for (const [text, cure] of mistakes) expect(() => parsePrivateKey(text)).toThrow(cure);

  await expect(session({ ...login(sshd), private_key_path: putty })).rejects.toThrow(/^[^\n]*not a path.$/);
  writeFileSync(path, putty);
  await expect(session(login(sshd))).rejects.toThrow(/^Cannot use the private key \S+: it is in PuTTY's format[^\n]*$/);
  expect(sshd.log()).not.toContain("Connection from");
});
