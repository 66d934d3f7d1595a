import { createHmac } from "node:crypto";
import type { Address } from "../../net/address";
import { codeOf } from "../../runtime/errors";
import type { KnownHosts } from "../settings";
import { matchesAny } from "./patterns";
import { hostKeyOf, parsePublicKeys } from "./public-key";
import { readText, unreadable } from "./text-file";

export interface KnownHostsEntry extends KnownHosts {
  /** The name that was looked up, as the files would spell it. */
  name: string;
  /** Whether the files trust a certificate authority for the host. */
  hasAuthority: boolean;
}

/** What known_hosts files say about a host. With `mayBeMissing`, those that cannot be opened are passed over. */
export async function lookUpHost(paths: string[], address: Address, mayBeMissing = false): Promise<KnownHostsEntry> {
  const read = async (path: string) => {
    try {
      const text = await readText(path.replace(/^__PROGRAMDATA__/, (text) => process.env.ProgramData ?? text));
      if (text.includes("\0")) throw new Error("it is binary or UTF-16. Save it as UTF-8");
      return [{ path, text }];
    } catch (error) {
      if (mayBeMissing && ["ENOENT", "ENOTDIR", "EISDIR", "EACCES"].includes(codeOf(error))) return [];
      throw unreadable(path, "the known hosts file", error);
    }
  };
  const files = (await Promise.all(paths.map(read))).flat();
  const names = files.map(({ path }) => path).join(" or ") || (paths[0] ?? "The ssh config");
  return { file: names, ...findHost(files.map(({ text }) => text).join("\n"), address) };
}

/** As in OpenSSH, a line that holds no key is passed over. */
export function findHost(text: string, { host, port }: Address): Omit<KnownHostsEntry, "file"> {
  const entriesOf = (name: string) => {
    const entries = [];
    for (const [line] of text.matchAll(/\S[^\r\n]*/g)) {
      if (line.startsWith("#")) continue;
      const words = line.split(/\s+/, 4);
      const [marker, names = "", type = "", key = ""] = line.startsWith("@") ? words : ["", ...words];
      if (!key || !isListed(name, names)) continue;
      const [blob] = parsePublicKeys(`${type.toLowerCase()} ${key}`);
      if (blob) entries.push({ marker: marker?.toLowerCase(), key: hostKeyOf(blob) });
    }
    return entries;
  };
  const plain = host.toLowerCase();
  const name = port === 22 ? plain : `[${plain}]:${port}`;
  const exact = entriesOf(name);
  // OpenSSH also falls back on the name without the port.
  const entries = name === plain || exact.some(({ marker }) => marker === "") ? exact : [...exact, ...entriesOf(plain)];
  const marked = (wanted: string) => entries.filter(({ marker }) => marker === wanted).map(({ key }) => key);
  const revoked = new Set(marked("@revoked").map(({ fingerprint }) => fingerprint));
  const keys = marked("").filter(({ fingerprint }) => !revoked.has(fingerprint));
  return { name, keys, revoked: [...revoked], hasAuthority: marked("@cert-authority").length > 0 };
}

function isListed(name: string, names: string): boolean {
  if (!names.startsWith("|1|")) return matchesAny(names.split(","), name);
  const [salt = "", hash] = names.slice(3).split("|");
  return createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64") === hash;
}
