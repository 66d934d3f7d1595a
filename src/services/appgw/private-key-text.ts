// A private key in PEM, in PKCS#8, PKCS#1 or SEC1 form. No message quotes it.

import { createPrivateKey, type KeyObject } from "node:crypto";
import { spelled } from "../../engine";
import { leafOf } from "./certificate-text";
import { blocksIn, damageTo, formatBlock, isIntact, whyNoBlock } from "./pem";

/** The file may also hold the curve's parameters, or the certificates. */
const keyBlock = (text: string) => blocksIn(text).find(({ label }) => label.endsWith("PRIVATE KEY"));

function parse(text: string): KeyObject | undefined {
  const block = keyBlock(text);
  try {
    return block && isIntact(block) ? createPrivateKey(formatBlock(block)) : undefined;
  } catch {
    return undefined;
  }
}

export const privateKeyType = spelled((a, b) => {
  const [one, other] = [parse(a), parse(b)];
  return one !== undefined && one.asymmetricKeyType === other?.asymmetricKeyType && other?.equals(one) === true;
});

export function cleanKey(text: string): string {
  const block = keyBlock(text);
  return block ? formatBlock(block) : text;
}

function whyUnreadable(text: string): string {
  const block = keyBlock(text);
  if (!block) return whyNoBlock(text, "private key");
  if (block.label.startsWith("ENCRYPTED") || block.body.startsWith("Proc-Type:")) {
    return "It has a passphrase. Give the unencrypted key, as `openssl pkey -in FILE` prints it.";
  }
  if (block.label.startsWith("OPENSSH")) return "It is an SSH key. Give the key that the certificate was made for.";
  return `The key ${damageTo(block)}`;
}

export function checkKey(text: string, chain: string | undefined): string | undefined {
  const key = parse(text);
  if (!key) return whyUnreadable(text);
  const fits = chain === undefined || leafOf(chain)?.checkPrivateKey(key);
  return fits ? undefined : "It is not the key of the first certificate in chain_pem. The leaf must come first.";
}
