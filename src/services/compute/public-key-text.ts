// A public SSH key, as a line of OpenSSH or in the form of RFC 4716, which `ssh-keygen -e` and PuTTY write.

import { spelled } from "../../engine";

interface WrittenKey {
  /** The type that its line names. RFC 4716 names none. */
  readonly type?: string;
  readonly blob: Buffer;
  readonly comment: string;
  /** What stands before the key in an authorized_keys file, such as `no-pty`. */
  readonly options?: string;
}

const RFC_4716 = /^---- BEGIN SSH2 PUBLIC KEY ----$(.*?)^---- END SSH2 PUBLIC KEY ----$/ms;
/** Every key starts with the length of its type's name, and so with AAAA. */
const OPENSSH_LINE = /^(?:((?:"(?:\\.|[^"\\])*"|[^\s"])+)\s+)??([\w@.-]+)\s+(AAAA[A-Za-z\d+/]*=*)(?:\s+(.*))?$/;

function fromRfc4716(inside: string): WrittenKey {
  const lines = inside.replaceAll("\\\n", "").split("\n");
  const comment = lines.map((line) => /^comment:\s*"?(.*?)"?$/i.exec(line)?.[1]).find(Boolean) ?? "";
  return { blob: Buffer.from(lines.filter((line) => !line.includes(":")).join(""), "base64"), comment };
}

function fromLine(line: string): WrittenKey | undefined {
  const [, options, type, base64, comment = ""] = OPENSSH_LINE.exec(line) ?? [];
  return base64 ? { type, blob: Buffer.from(base64, "base64"), comment, options } : undefined;
}

/** One entry for each key, and undefined for each line that is neither a key nor a comment. */
function entriesIn(text: string): (WrittenKey | undefined)[] {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const parts = lines
    .filter((line) => line !== "")
    .join("\n")
    .split(RFC_4716);
  const hasContent = (line: string) => line !== "" && !line.startsWith("#");
  return parts.flatMap((part, index) =>
    index % 2 === 1 ? fromRfc4716(part) : part.split("\n").filter(hasContent).map(fromLine),
  );
}

/** A key is a row of fields, each after its length, and the first is its type. None if they do not add up. */
function fieldsOf(blob: Buffer): Buffer[] {
  const fields: Buffer[] = [];
  let at = 0;
  while (at + 4 <= blob.length) {
    const end = at + 4 + blob.readUInt32BE(at);
    fields.push(blob.subarray(at + 4, end));
    at = end;
  }
  return at === blob.length ? fields : [];
}

const typeOf = ({ blob }: WrittenKey) => fieldsOf(blob)[0]?.toString() ?? "";

function meaningOf(text: string): string {
  const keys = entriesIn(text).flatMap((key) => key?.blob.toString("base64") ?? []);
  return keys.join() || text.trim();
}

/** The comment, the options and the form that it is written in do not make it another key. */
export const publicKeyType = spelled((a, b) => meaningOf(a) === meaningOf(b));

/** As in a `.pub` file. A text that we cannot read is left for the platform to judge. */
export function openSshForm(text: string): string {
  const [key] = entriesIn(text);
  if (!key || whyNoPublicKey(text)) return text.trim();
  return `${typeOf(key)} ${key.blob.toString("base64")} ${key.comment}`.trim();
}

export const optionsIn = (text: string): string | undefined => entriesIn(text)[0]?.options;

const FIELD_COUNTS = [
  [/^ssh-ed25519$/, 2],
  [/^(ssh-rsa$|ecdsa-sha2-|sk-ssh-ed25519@)/, 3],
  [/^sk-ecdsa-sha2-/, 4],
  [/^ssh-dss$/, 5],
] as const;

const MISTAKES = [
  [/^\s*$/, "It is empty."],
  [/BEGIN PUBLIC KEY/, "It is in PEM. Convert it with `ssh-keygen -i -m PKCS8 -f FILE`."],
  [/BEGIN RSA PUBLIC KEY/, "It is in PEM. Convert it with `ssh-keygen -i -m PEM -f FILE`."],
  [/---- (BEGIN|END)\s/, 'It is cut short, or its "---- BEGIN SSH2 PUBLIC KEY ----" or END line is damaged.'],
  [/(SHA256|MD5):/, "It is a key's fingerprint. Give the key itself."],
  [/^\s*AAAA/, 'It lacks the type before the key, such as "ssh-ed25519".'],
  [/^[^\n]*\.pub\s*$/, "Give the file's content, with file(), and not its path."],
] as const;

export function whyNoPublicKey(text: string): string | undefined {
  const entries = entriesIn(text);
  const [key, ...others] = entries.filter((entry) => entry !== undefined);
  if (!key) {
    const [, cause] = MISTAKES.find(([pattern]) => pattern.test(text)) ?? [];
    return cause ?? 'It is not a public key. Give the content of a .pub file, such as "ssh-ed25519 AAAA…".';
  }
  if (others.length > 0) return `It holds ${others.length + 1} keys. Give each a resource of its own.`;
  if (key.type?.includes("-cert-"))
    return "It is a certificate. Give the key itself, from the .pub file without -cert.";
  const type = typeOf(key);
  const [, leastFields = 2] = FIELD_COUNTS.find(([pattern]) => pattern.test(type)) ?? [];
  if (fieldsOf(key.blob).length < leastFields || !/^[\w@.-]+$/.test(type)) {
    return "The key is cut short, damaged or broken over several lines. Copy it again.";
  }
  if (key.type && key.type !== type) return `Its line says ${key.type}, but the key is of the type ${type}.`;
  return entries.length > 1 ? "It has other lines beside the key. Remove them, or start them with #." : undefined;
}
