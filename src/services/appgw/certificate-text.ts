// Certificates in PEM: a leaf with its intermediates, or a bundle of authorities.

import { X509Certificate } from "node:crypto";
import { spelled } from "../../engine";
import { blocksIn, damageTo, isIntact, type PemBlock, whyNoBlock } from "./pem";

/** A block without its end counts whatever its label, since it may have been cut in its first line. */
const certificateBlocks = (text: string) =>
  blocksIn(text).filter(({ label, hasEnd }) => !hasEnd || /^(X509 |TRUSTED )?CERTIFICATE$/.test(label));

function parse(block: PemBlock | undefined): X509Certificate | undefined {
  try {
    return block && isIntact(block) ? new X509Certificate(Buffer.from(block.body, "base64")) : undefined;
  } catch {
    return undefined;
  }
}

/** Those that can be read. */
const certificatesIn = (text: string) => certificateBlocks(text).flatMap((block) => parse(block) ?? []);

export const leafOf = (chain: string): X509Certificate | undefined => parse(certificateBlocks(chain)[0]);

function certificatesType(arrange: (bodies: string[]) => string[]) {
  const meaning = (text: string) => arrange(certificateBlocks(text).map(({ body }) => body)).join() || text;
  return spelled((a, b) => meaning(a) === meaning(b));
}

export const chainType = certificatesType((bodies) => bodies);
export const authoritiesType = certificatesType((bodies) => [...new Set(bodies)].sort());

/** The certificates alone, as OpenSSL writes them. A text that we cannot read is left for the platform to judge. */
export const cleanCertificates = (text: string): string => (whyUnreadable(text) ? text : certificatesIn(text).join(""));

const digitsOf = (fingerprint: string) => fingerprint.replace(/^sha-?256|[:=\s]/gi, "").toLowerCase();

export function hasFingerprint(chain: string, fingerprint: string): boolean {
  const leaf = leafOf(chain);
  return leaf !== undefined && digitsOf(leaf.fingerprint256) === digitsOf(fingerprint);
}

export function whyUnreadable(text: string): string | undefined {
  if (text.includes("PRIVATE KEY-----")) {
    return "It holds a private key, which plans would print. Give the certificates alone.";
  }
  const blocks = certificateBlocks(text);
  if (blocks.length === 0) return whyNoBlock(text, "certificate");
  const damaged = blocks.find((block) => !parse(block));
  return damaged && `Certificate ${blocks.indexOf(damaged) + 1} ${damageTo(damaged)}`;
}

/** Only what no stored certificate can have, since an error in validation would also block its destroy. */
export const checkLeaf = (chain: string): string | undefined =>
  leafOf(chain) && !chain.includes("PRIVATE KEY-----") ? undefined : whyUnreadable(chain);

const oneLine = (name: string | undefined) => name?.replaceAll("\n", ", ") || "no name";
const named = ({ subject }: X509Certificate, index: number) => `${index + 1} (${oneLine(subject)})`;

function isSignedBy(certificate: X509Certificate, issuer: X509Certificate): boolean {
  try {
    return certificate.verify(issuer.publicKey);
  } catch {
    // OpenSSL does not know the kind of key, so only the names can tell.
    return certificate.issuer === issuer.subject;
  }
}

/** Why each certificate is not followed by the one that signed it. */
export function whyNoChain(text: string): string | undefined {
  const unreadable = whyUnreadable(text);
  if (unreadable) return unreadable;
  const chain = certificatesIn(text);
  for (const [index, certificate] of chain.entries()) {
    const next = chain[index + 1];
    if (!next || isSignedBy(certificate, next)) continue;
    const first = chain.findIndex(({ raw }) => raw.equals(next.raw));
    if (first <= index) return `Certificate ${named(next, index + 1)} repeats certificate ${first + 1}. Remove it.`;
    const problem = `Certificate ${named(certificate, index)} is not signed by the next, ${named(next, index + 1)}.`;
    const isRelated = (other: X509Certificate) => other !== next && isSignedBy(other, next);
    return chain.some(isRelated) || chain.some((other) => other !== certificate && isSignedBy(certificate, other))
      ? `${problem} The chain is out of order: put the leaf first, and after each certificate the one that signed it.`
      : `${problem} Its issuer is ${oneLine(certificate.issuer)}. Use the intermediates that came with the leaf.`;
  }
  return undefined;
}

export function whatHasExpired(text: string, now: number): string | undefined {
  const chain = certificatesIn(text);
  const expired = chain.find(({ validTo }) => Date.parse(validTo) < now);
  if (!expired) return undefined;
  const index = chain.indexOf(expired);
  const cure = index === 0 ? "Renew it." : "Get the current intermediates from the authority.";
  return `Certificate ${named(expired, index)} expired on ${new Date(expired.validTo).toISOString().slice(0, 10)}. ${cure}`;
}
