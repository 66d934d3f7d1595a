import { createPrivateKey, type KeyObject, sign, verify } from "node:crypto";
import { utils } from "ssh2";
import { messageOf } from "../../runtime/errors";
import { DAMAGED, describeNonKey, describeUnreadable } from "./key-mistakes";
import { mpint, readStrings, strings } from "./wire";

/** Something to log in with: a public key or a certificate, and a way to sign for it. */
export interface Identity {
  blob: Buffer;
  /** Resolves to a signature in its wire form, algorithm name included. */
  sign(data: Buffer, algorithm: string): Promise<Buffer>;
}

const MAX_KIB = 64;
const MAGIC = "openssh-key-v1\0";
/** ssh-keygen uses 16 or 24. Each round blocks the whole process for some 25 ms. */
const MAX_KDF_ROUNDS = 1_024;

const CURVES: Record<string, string> = { prime256v1: "nistp256", secp384r1: "nistp384", secp521r1: "nistp521" };
const HASHES: Record<string, string> = {
  "ssh-rsa": "sha1",
  "rsa-sha2-256": "sha256",
  "rsa-sha2-512": "sha512",
  "ecdsa-sha2-nistp256": "sha256",
  "ecdsa-sha2-nistp384": "sha384",
  "ecdsa-sha2-nistp521": "sha512",
};

/** Reads a key in OpenSSH, PKCS#1, SEC1 or PKCS#8 form, encrypted or not. Errors never quote it. */
export function parsePrivateKey(text: string, passphrase?: string): Identity {
  if (text.length > MAX_KIB * 1024) throw new Error(`it is over ${MAX_KIB} KiB, which no key is`);
  const { key, storedBlob } = decode(text, passphrase);
  const blob = publicBlob(key);
  // A key with a few wrong bytes still parses, and its logins would be refused until the timeout.
  if (storedBlob?.equals(blob) === false || !signsCorrectly(key)) throw new Error(DAMAGED);
  return { blob, sign: async (data, algorithm) => strings(algorithm, signWith(key, data, algorithm)) };
}

function signsCorrectly(key: KeyObject): boolean {
  const [hash, data] = [key.asymmetricKeyType === "ed25519" ? undefined : "sha256", Buffer.of(0)];
  try {
    return verify(hash, data, key, sign(hash, data, key));
  } catch {
    return false;
  }
}

/** OpenSSH's format also stores the public key. */
function decode(text: string, passphrase?: string): { key: KeyObject; storedBlob?: Buffer } {
  // Keys arrive indented by heredocs, and with blank lines around them.
  const pem = text
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .join("\n");
  if (!/PRIVATE KEY-----\n/.test(pem)) throw new Error(describeNonKey(pem));
  const openssh = readOpenSshHeader(pem);
  if (openssh) checkEncryption(openssh);
  try {
    if (!openssh) return { key: createPrivateKey({ key: pem, passphrase: passphrase ?? "" }) };
    const parsed = utils.parseKey(pem, passphrase);
    if (parsed instanceof Error) throw parsed;
    return { key: createPrivateKey(parsed.getPrivatePEM()), storedBlob: parsed.getPublicSSH() };
  } catch (error) {
    // A wrong passphrase shows as a failed check of the decrypted bytes, which with GCM is the cipher's own.
    const isLocked = openssh
      ? openssh.cipher !== "none" && /passphrase|authenticate data/i.test(messageOf(error))
      : pem.includes("ENCRYPTED");
    if (!isLocked) throw new Error(describeUnreadable(pem));
    throw new Error(passphrase ? "the passphrase is wrong" : "it is encrypted, and no passphrase is set");
  }
}

interface OpenSshHeader {
  cipher: string;
  rounds: number;
}

function readOpenSshHeader(pem: string): OpenSshHeader | undefined {
  // The very bytes that ssh2 will decode, or the rounds that it uses could differ from those that were checked.
  const [, body] = /^-----BEGIN OPENSSH PRIVATE KEY-----\n(.+)\n-----END OPENSSH PRIVATE KEY-----$/s.exec(pem) ?? [];
  if (body === undefined) return undefined;
  const [cipher = "", , kdfOptions = Buffer.of()] = readStrings(Buffer.from(body, "base64").subarray(MAGIC.length));
  const [salt = Buffer.of()] = readStrings(kdfOptions);
  const hasRounds = kdfOptions.length >= salt.length + 8;
  return { cipher: String(cipher), rounds: hasRounds ? kdfOptions.readUInt32BE(salt.length + 4) : 0 };
}

function checkEncryption({ cipher, rounds }: OpenSshHeader): void {
  if (cipher === "chacha20-poly1305@openssh.com") {
    throw new Error(
      `it is encrypted with ${cipher}, which is not supported. Convert it with \`ssh-keygen -p -Z aes256-ctr -f key\`, or add it to the SSH agent`,
    );
  }
  if (rounds > MAX_KDF_ROUNDS) {
    throw new Error(
      `its passphrase is hashed ${rounds} times, and the limit is ${MAX_KDF_ROUNDS}. Convert it with \`ssh-keygen -p -a 100 -f key\`, or add it to the SSH agent`,
    );
  }
}

function publicBlob(key: KeyObject): Buffer {
  const part = (name: "e" | "n" | "x" | "y") => Buffer.from(key.export({ format: "jwk" })[name] ?? "", "base64url");
  if (key.asymmetricKeyType === "ed25519") return strings("ssh-ed25519", part("x"));
  if (key.asymmetricKeyType === "rsa") return strings("ssh-rsa", mpint(part("e")), mpint(part("n")));
  const kind = key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? "such";
  const curve = CURVES[kind];
  if (curve) return strings(`ecdsa-sha2-${curve}`, curve, Buffer.concat([Buffer.of(4), part("x"), part("y")]));
  throw new Error(
    `SSH cannot use ${kind === "secp224r1" ? "P224" : kind} keys. Use ED25519, RSA, or ECDSA with P256, P384 or P521`,
  );
}

function signWith(key: KeyObject, data: Buffer, algorithm: string): Buffer {
  const signature = sign(HASHES[algorithm], data, { key, dsaEncoding: "ieee-p1363" });
  if (key.asymmetricKeyType !== "ec") return signature;
  const half = signature.length / 2;
  return strings(mpint(signature.subarray(0, half)), mpint(signature.subarray(half)));
}
