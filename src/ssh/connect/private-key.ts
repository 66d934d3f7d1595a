import { createPrivateKey, type KeyObject, sign } from "node:crypto";
import { utils } from "ssh2";
import { describeNonKey, describeUnreadable } from "./key-mistakes";
import { mpint, strings } from "./wire";

/** Something to log in with: a public key or a certificate, and a way to sign for it. */
export interface Identity {
  blob: Buffer;
  /** Resolves to a signature in its wire form, algorithm name included. */
  sign(data: Buffer, algorithm: string): Promise<Buffer>;
}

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
  const key = decode(text, passphrase);
  return { blob: publicBlob(key), sign: async (data, algorithm) => strings(algorithm, signWith(key, data, algorithm)) };
}

function decode(text: string, passphrase?: string): KeyObject {
  // Keys arrive indented by heredocs, and with blank lines around them.
  const pem = text
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .join("\n");
  if (!/PRIVATE KEY-----\n/.test(pem)) throw new Error(describeNonKey(pem));
  const openssh = pem.includes("OPENSSH PRIVATE KEY") ? utils.parseKey(pem, passphrase) : undefined;
  try {
    if (openssh instanceof Error) throw openssh;
    return createPrivateKey({ key: openssh?.getPrivatePEM() ?? pem, passphrase: passphrase ?? "" });
  } catch {
    const encrypted = pem.includes("ENCRYPTED") || (openssh instanceof Error && /passphrase/i.test(openssh.message));
    if (!encrypted) throw new Error(describeUnreadable(pem));
    throw new Error(passphrase ? "the passphrase is wrong" : "it is encrypted, and no passphrase is set");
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
