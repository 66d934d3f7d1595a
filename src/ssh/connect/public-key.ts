import { createHash } from "node:crypto";
import type { HostKey } from "../settings";
import { readStrings, strings } from "./wire";

export const keyTypeOf = (blob: Buffer): string => readStrings(blob)[0]?.toString() ?? "";

export const isCertificate = (blob: Buffer): boolean => keyTypeOf(blob).endsWith("-cert-v01@openssh.com");

export const fingerprintOf = (blob: Buffer): string =>
  `SHA256:${createHash("sha256").update(blob).digest("base64").replace(/=+$/, "")}`;

export const hostKeyOf = (blob: Buffer): HostKey => ({ type: keyTypeOf(blob), fingerprint: fingerprintOf(blob) });

/** The keys and certificates in text that has the form of a .pub file or of known_hosts. */
export function parsePublicKeys(text: string): Buffer[] {
  const words = text.split(/\s+/);
  return words.flatMap((word, index) => {
    const blob = Buffer.from(word, "base64");
    const fields = readStrings(blob);
    const whole = isCertificate(blob) || (fields.length > 1 && strings(...fields).equals(blob));
    return whole && keyTypeOf(blob) === words[index - 1] ? [blob] : [];
  });
}

/** The fingerprint that a pin stands for. A pin is one public key, or a fingerprint as `ssh-keygen -l` prints it. */
export function parseHostKey(pin: string): string {
  const printed = [...pin.matchAll(/(?<!\S)SHA256:([A-Za-z0-9+/]{43})=?(?!\S)/gi)].map((match) => `SHA256:${match[1]}`);
  const keys = parsePublicKeys(pin);
  if (pin.includes("@cert-authority") || keys.some(isCertificate)) {
    throw new Error("Host certificates are not supported. Give the host's own public key, or its SHA256 fingerprint.");
  }
  const [fingerprint, ...others] = new Set([...printed, ...keys.map(fingerprintOf)]);
  if (others.length > 0) throw new Error("It holds several keys. Give just one of the host's keys.");
  if (!fingerprint) {
    throw new Error('It is neither a public key ("ssh-ed25519 AAAA...") nor a fingerprint ("SHA256:...").');
  }
  return fingerprint;
}
