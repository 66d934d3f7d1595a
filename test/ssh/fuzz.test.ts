// Whatever the text, the readers of keys, known hosts and `ssh -G` give a sound result or one of their own errors.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { utils } from "ssh2";
import { beforeAll, expect, test } from "vitest";
import { parseHostConfig } from "../../src/ssh/connect/host-config";
import { findHost } from "../../src/ssh/connect/known-hosts";
import { parsePrivateKey } from "../../src/ssh/connect/private-key";
import { parseHostKey } from "../../src/ssh/connect/public-key";
import { readStrings } from "../../src/ssh/connect/wire";
import { fuzzing, mutated } from "../support/mutations";
import { generateKey, sshTool } from "../support/sshd-keys";
import { scratchDirectory } from "../support/terraform";

const TOKENS = [..."\n\r\t -=#,*?![]:@|%/\\\0\ufeffA", "-----", "@revoked ", "|1|", "ssh://", "SHA256:", "none"];
const BYTES = ["\0", "\x01", "\x7f", "\x80", "\xff", "\0\0\0\0", "\xff\xff\xff\xff"];

let keys;
const directory = scratchDirectory();
beforeAll(async () => {
  const kinds = [
    ["ed25519"],
    ["ecdsa"],
    ["rsa"],
    ["ecdsa", "-m", "PEM"],
    ["ecdsa", "-m", "PKCS8"],
    ["ed25519", "-N", "x", "-a", "1"],
  ];
  keys = await Promise.all(kinds.map(([kind, ...args], n) => generateKey(join(directory, `${n}`), kind, args)));
});

/** The result, or nothing after an error that matches. */
function resultOf(read, ownError) {
  try {
    return read();
  } catch (error) {
    expect([error.constructor, error.message]).toEqual([Error, expect.stringMatching(ownError)]);
  }
}

test("a private key that is accepted can sign", async () => {
  const withEditedBytes = ({ privateKey }) => {
    const body = /\n([^-]+)\n/.exec(privateKey)[1];
    return mutated([atob(body)], BYTES).map((bytes) => privateKey.replace(body, btoa(bytes)));
  };
  const texts = fc.oneof(
    mutated(
      keys.map(({ privateKey }) => privateKey),
      TOKENS,
    ),
    ...keys.map(withEditedBytes),
  );
  const property = fc.asyncProperty(texts, async (text) => {
    const identity = resultOf(
      () => parsePrivateKey(text, "x"),
      /^(?!.*[\w+/]{40})(its? |the passphrase is wrong|SSH cannot use)/,
    );
    if (!identity) return;
    const type = String(readStrings(identity.blob)[0]);
    const [, signature] = readStrings(await identity.sign(Buffer.from("data"), type));
    // ssh2 checks ECDSA only in another encoding, and the tests of logins cover that.
    if (!type.startsWith("ecdsa"))
      expect(utils.parseKey(identity.blob).verify(Buffer.from("data"), signature)).toBe(true);
  });
  await fc.assert(property, fuzzing(150));
});

test("a pinned key", () => {
  const samples = keys.flatMap(({ publicKey, fingerprint }) => [publicKey, fingerprint]);
  const property = fc.property(mutated(samples, TOKENS), (text) => {
    const fingerprint = resultOf(() => parseHostKey(text), /^(It is neither|It holds several|Host certificates)/);
    if (fingerprint) expect(fingerprint).toMatch(/^SHA256:[\w+/]{43}$/);
  });
  fc.assert(property, fuzzing(500));
});

test("known hosts never vouch with the key of another host, or with a revoked one", async () => {
  const [web, other, revoked] = keys;
  const path = join(directory, "known");
  writeFileSync(path, `[web]:2200 ${web.publicKey}`);
  await sshTool("ssh-keygen", ["-H", "-f", path]);
  const sample = `# note\n[we?]:2200,!db ${web.publicKey}${readFileSync(path, "utf8")}[web]:2200 ${revoked.publicKey}`;
  // Only an edit can make a pattern match, so these lines stay as they are.
  const fixed = `\ndb,[web]:22000 ${other.publicKey}@revoked * ${revoked.publicKey}`;
  const listed = (text) => findHost(text + fixed, { host: "web", port: 2200 }).keys.map((key) => key.fingerprint);
  expect(listed(sample)).toEqual([web.fingerprint, web.fingerprint]);
  const property = fc.property(mutated([sample], TOKENS), (text) => {
    for (const { fingerprint } of [other, revoked]) expect(listed(text)).not.toContain(fingerprint);
  });
  fc.assert(property, fuzzing(500));
});

test("the output of ssh -G", async () => {
  const path = join(directory, "config");
  writeFileSync(path, 'ProxyJump a@one:2201,ssh://x%40y@two:5,[::1]:7\nUserKnownHostsFile "/a b/c" d');
  const output = await sshTool("ssh", ["-G", "-F", path, "web"]);
  const sample = output.match(/^(user|hostname|port|proxyjump|\w+knownhostsfile) .*\n/gm).join("");
  expect(parseHostConfig(output.replaceAll("\n", "\r\n")).jumps).toEqual([
    { user: "a", host: "one", port: 2201 },
    { user: "x@y", host: "two", port: 5 },
    { host: "::1", port: 7 },
  ]);
  const property = fc.property(mutated([sample], TOKENS), (text) => {
    const config = resultOf(
      () => parseHostConfig(text),
      /printed no host name|is not a port number|each hop of ProxyJump/,
    );
    if (!config) return;
    for (const { host, port = 22 } of [{ host: config.hostName, port: config.port }, ...config.jumps]) {
      expect([host !== "", port >= 1 && port <= 65_535]).toEqual([true, true]);
    }
  });
  fc.assert(property, fuzzing(500));
});
