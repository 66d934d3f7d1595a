import { createPrivateKey, X509Certificate } from "node:crypto";
import { spelled } from "../../engine";

/** Without the BOM and the line endings that an editor on Windows adds. */
export const cleanPem = (pem: string): string => pem.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

export const pemType = spelled((a, b) => cleanPem(a).trim() === cleanPem(b).trim());

/** The chain's first certificate, or undefined if there is none. */
export function leafOf(chain: string): X509Certificate | undefined {
  try {
    return new X509Certificate(cleanPem(chain));
  } catch {
    return undefined;
  }
}

const digitsOf = (fingerprint: string) => fingerprint.replace(/^sha-?256|[:=\s]/gi, "").toLowerCase();

export function hasFingerprint(chain: string, fingerprint: string): boolean {
  const leaf = leafOf(chain);
  return leaf !== undefined && digitsOf(leaf.fingerprint256) === digitsOf(fingerprint);
}

export function checkChain(chain: string): string | undefined {
  if (chain.includes("PRIVATE KEY-----"))
    return "It holds a private key, which plans would print. Give the certificates alone.";
  return leafOf(chain)
    ? undefined
    : "It holds no PEM certificate. Give the file's content, with file(), and not its path.";
}

/** The message never quotes the key. */
export function checkKey(pem: string, chain: string | undefined): string | undefined {
  try {
    const key = createPrivateKey(cleanPem(pem));
    const fits = chain === undefined || leafOf(chain)?.checkPrivateKey(key);
    return fits ? undefined : "It is not the key of the first certificate in chain_pem. The leaf must come first.";
  } catch {
    return "It is not a PEM private key, or it has a passphrase. Give the content of an unencrypted key.";
  }
}
