import { createPrivateKey, generateKeyPairSync } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parsePrivateKey } from "../../src/ssh/connect/private-key";
import { keyTypeOf, parseHostKey } from "../../src/ssh/connect/public-key";
import type { Credentials } from "../../src/ssh/settings";
import { type Sshd, startSshd } from "../support/sshd";
import { output, reach, targetOf } from "../support/sshd-host";
import { certify, generateKey, type KeyPair, sshTool, startAgent } from "../support/sshd-keys";

const directory = mkdtempSync(join(tmpdir(), "keys-"));
let count = 0;
const newKey = (kind?: string, args?: string[]) => generateKey(join(directory, `${count++}`), kind, args);
let sshd: Sshd;
let authority: KeyPair;
beforeAll(async () => {
  authority = await newKey();
  sshd = await startSshd({
    hostKeys: ["ed25519", "ecdsa", "rsa"],
    config: [`TrustedUserCAKeys ${authority.path}.pub`],
  });
});
afterAll(() => sshd.stop().then(() => rmSync(directory, { recursive: true })));

const logIn = (credentials: Partial<Credentials>) =>
  reach(targetOf(sshd, { credentials: { user: sshd.user, ...credentials } }));
const works = async (credentials: Partial<Credentials>) =>
  expect(await output(await logIn(credentials), ["echo in"])).toBe("in\n");

describe("private keys", () => {
  test.each([
    ["ed25519", []],
    ["rsa", []],
    ["rsa", ["-m", "PEM"]],
    ["rsa", ["-m", "PKCS8"]],
    ["ecdsa", ["-b", "256"]],
    ["ecdsa", ["-b", "521"]],
    ["ecdsa", ["-b", "384", "-m", "PEM"]],
    ["ecdsa", ["-b", "521", "-m", "PKCS8"]],
    ["ed25519", ["-N", "open sesame", "-a", "1"]],
    ...["aes256-gcm@openssh.com", "aes128-cbc", "3des-cbc"].map((cipher) => [
      "ed25519",
      ["-N", "open sesame", "-a", "1", "-Z", cipher],
    ]),
    ["rsa", ["-N", "open sesame", "-m", "PEM"]],
    ["ecdsa", ["-N", "open sesame", "-m", "PKCS8"]],
  ])("%s %j", async (kind, args) => {
    const { privateKey, publicKey } = await newKey(kind, args);
    sshd.authorize(publicKey);
    if (args.includes("-N")) {
      expect(() => parsePrivateKey(privateKey)).toThrow("it is encrypted, and no passphrase is set");
      expect(() => parsePrivateKey(privateKey, "wrong")).toThrow("the passphrase is wrong");
    }
    await works({ privateKey, passphrase: "open sesame" });
  });

  test("a cipher that cannot be read is named, and the command that the message gives converts the key", async () => {
    const cipher = "chacha20-poly1305@openssh.com";
    const { path, privateKey, publicKey } = await newKey("ed25519", ["-N", "lösen", "-a", "1", "-Z", cipher]);
    expect(() => parsePrivateKey(privateKey, "lösen")).toThrow(
      /with chacha20-poly1305.*`ssh-keygen -p -Z aes256-ctr -f/,
    );
    await sshTool("ssh-keygen", ["-p", "-Z", "aes256-ctr", "-f", path, "-P", "lösen", "-N", "lösen", "-a", "1"]);
    sshd.authorize(publicKey);
    await works({ privateKeyPath: path, passphrase: "lösen" });
  });

  test("damaged numbers, and rounds without end, are refused before any login", async () => {
    const edited = ({ privateKey }, edit) =>
      privateKey.replace(/(?<=\n)[^-]+(?=\n)/, (body) => {
        const bytes = Buffer.from(body, "base64");
        edit(bytes);
        return bytes.toString("base64");
      });
    // These offsets are in the modulus, in the seed, and at the count of rounds.
    for (const [kind, at] of [
      ["rsa", 400],
      ["ed25519", 170],
    ]) {
      const key = edited(await newKey(kind), (bytes) => bytes.writeUInt8(bytes[at] ^ 1, at));
      expect(() => parsePrivateKey(key)).toThrow("it is damaged");
    }
    const slow = edited(await newKey("ed25519", ["-N", "x", "-a", "1"]), (bytes) => bytes.writeUInt32BE(4e9, 63));
    expect(() => parsePrivateKey(slow, "x")).toThrow("hashed 4000000000 times");
    // Node reads a dash as base64 too.
    const dashed = slow.replace(/(?<=-\n.{66})./, "-");
    expect(() => parsePrivateKey(dashed, "x")).toThrow("hashed 4000000000 times");
  });

  test("Ed25519 in PKCS#8, as tls_private_key emits it, even when it starts with a zero byte", async () => {
    const der = Buffer.from(`302e020100300506032b65700422042000${"07".repeat(31)}`, "hex");
    const key = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
    const privateKey = String(key.export({ format: "pem", type: "pkcs8" }));
    const { blob } = parsePrivateKey(privateKey);
    sshd.authorize(`${keyTypeOf(blob)} ${blob.toString("base64")}`);
    await works({ privateKey });
  });

  test("from a path, and with a BOM, CRLF and indentation", async () => {
    await works({ privateKeyPath: sshd.key.path });
    await works({ privateKey: sshd.key.privateKey.replaceAll("\n", "\r") });
    await works({ privateKey: `\uFEFF\n${sshd.key.privateKey.replace(/(.*)\n/g, "    $1 \r\n")}\n` });
  });

  test("what cannot work is named and never quoted", async () => {
    const p224 = generateKeyPairSync("ec", { namedCurve: "secp224r1" }).privateKey.export({
      format: "pem",
      type: "sec1",
    });
    const { privateKey, publicKey } = sshd.key;
    await expect(logIn({ privateKey: String(p224) })).rejects.toThrow(/SSH cannot use P224 keys/);
    await expect(logIn({ privateKey: publicKey })).rejects.toThrow(/it is a public key/);
    await expect(logIn({ privateKey: privateKey.slice(0, 200) })).rejects.toThrow(
      /^Cannot use the private key: it is damaged/,
    );
    await expect(logIn({ privateKeyPath: privateKey })).rejects.toThrow(
      /^The private key's path holds a key, not a path.$/,
    );
    await expect(logIn({ privateKey: (await newKey()).privateKey })).rejects.toMatchObject({ failure: "refused" });
  });
});

describe.each(["ed25519", "ecdsa", "rsa"])("an %s", (kind) => {
  test("certificate works with its key, in an agent, and with its key in an agent", async () => {
    const key = await newKey(kind);
    const keyOnly = await startAgent(`${key.path}.a`, [key]);
    const certificate = await certify(key, authority, sshd.user);
    const both = await startAgent(`${key.path}.b`, [key]);
    try {
      await expect(logIn({ agent: keyOnly })).rejects.toMatchObject({ failure: "refused" });
      await works({ privateKey: key.privateKey, certificate });
      await works({ agent: both });
      await works({ agent: keyOnly, certificate });
      await expect(logIn({ privateKey: sshd.key.privateKey, certificate })).rejects.toThrow(/issued neither/);
    } finally {
      keyOnly.stop();
      both.stop();
    }
  });
});

describe("the agent", () => {
  test("offers the named identity first, and is not forwarded", async () => {
    const strangers = await Promise.all(Array.from({ length: 7 }, () => newKey()));
    const { socket, stop } = await startAgent(join(directory, "agent"), [...strangers, sshd.key]);
    try {
      await expect(logIn({ agent: { socket } })).rejects.toThrow(/too many keys/);
      const host = await logIn({ agent: { socket, identity: sshd.key.path } });
      expect(await output(host, ['echo "[$SSH_AUTH_SOCK]"'])).toBe("[]\n");
    } finally {
      stop();
    }
  });

  test("matters only when nothing else can log in", async () => {
    const agent = { socket: join(directory, "gone") };
    await works({ agent, privateKey: sshd.key.privateKey });
    await expect(logIn({ agent })).rejects.toThrow(/the SSH agent cannot be used/);
  });
});

describe("host keys", () => {
  test("each of the server's keys is accepted, in each spelling", async () => {
    for (const { publicKey, fingerprint } of sshd.hostKeys) {
      const spellings = [publicKey, `\uFEFF# x\r\n[h]:22 ${publicKey}\r\n`, fingerprint, `256 ${fingerprint}= x (RSA)`];
      expect(spellings.map(parseHostKey)).toEqual(spellings.map(() => fingerprint));
      expect((await reach(targetOf(sshd, { fingerprint }))).fingerprint).toBe(fingerprint);
    }
  });

  test("a wrong key fails at once, before any credential, even beside an open connection", async () => {
    await reach(targetOf(sshd));
    const seen = sshd.log().length;
    const connecting = reach(targetOf(sshd, { fingerprint: authority.fingerprint }), {
      waitForBoot: true,
      timeoutMs: 1e6,
    });
    await expect(connecting).rejects.toMatchObject({
      offered: sshd.hostKeys.map(({ fingerprint }) => ({ fingerprint })),
    });
    expect(sshd.log().slice(seen)).toMatch(/Connection from/);
    expect(sshd.log().slice(seen)).not.toMatch(/publickey|authenticating user/);
  });

  test("a pin that is no single key is refused", () => {
    expect(() => parseHostKey(sshd.key.publicKey.slice(0, 50))).toThrow(/neither a public key/);
    expect(() => parseHostKey("MD5:aa:bb")).toThrow(/neither a public key/);
    expect(() => parseHostKey(sshd.key.publicKey + authority.publicKey)).toThrow(/several keys/);
    expect(() => parseHostKey(`@cert-authority * ${authority.publicKey}`)).toThrow(/Host certificates/);
  });
});
