import { createHmac } from "node:crypto";
import type { Address } from "../settings";
import { matchesAny } from "./patterns";
import { fingerprintOf, parsePublicKeys } from "./public-key";
import { readLines } from "./text-file";

export interface KnownKeys {
  /** The name that was looked up, as the file would spell it. */
  name: string;
  /** The fingerprints of the host's keys, less the revoked ones. */
  fingerprints: string[];
  revoked: string[];
  /** Whether the file trusts a certificate authority for the host. */
  hasAuthority: boolean;
}

/** What a known_hosts file says about a host. As in OpenSSH, a line that holds no key is passed over. */
export async function lookUpHost(file: string, { host, port }: Address): Promise<KnownKeys> {
  const lines = (await readLines(file, "the known hosts file")).filter((line) => !line.startsWith("#"));
  const entriesOf = (name: string) =>
    lines.flatMap((line) => {
      const [, marker = "", names = "", type = "", key = ""] = /^(?:(@\S+)\s+)?(\S+)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
      if (!isListed(name, names)) return [];
      const keys = parsePublicKeys(`${type.toLowerCase()} ${key}`);
      return keys.map((blob) => ({ marker: marker.toLowerCase(), fingerprint: fingerprintOf(blob) }));
    });
  const plain = host.toLowerCase();
  const name = port === 22 ? plain : `[${plain}]:${port}`;
  const exact = entriesOf(name);
  // OpenSSH also falls back on the name without the port.
  const entries = name === plain || exact.some(({ marker }) => marker === "") ? exact : [...exact, ...entriesOf(plain)];
  const marked = (wanted: string) => entries.filter(({ marker }) => marker === wanted).map((one) => one.fingerprint);
  const revoked = marked("@revoked");
  const fingerprints = marked("").filter((fingerprint) => !revoked.includes(fingerprint));
  return { name, fingerprints, revoked, hasAuthority: marked("@cert-authority").length > 0 };
}

function isListed(name: string, names: string): boolean {
  if (!names.startsWith("|1|")) return matchesAny(names.split(","), name);
  const [salt = "", hash] = names.slice(3).split("|");
  return createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64") === hash;
}
