// What people give in place of a private key that we can read, and the cure for each. Nothing here quotes the text.
import { parsePublicKeys } from "./public-key";

export const DAMAGED = "it is damaged. Check that it was copied whole";
const PUBLIC = "it is a public key. Give the private half";

const MISTAKES: [RegExp, string][] = [
  [
    /^PuTTY-User-Key-File/i,
    "it is in PuTTY's format. Convert it with `puttygen key.ppk -O private-openssh -o key`, or in PuTTYgen with Conversions > Export OpenSSH key",
  ],
  [/BEGIN SSH2 ENCRYPTED PRIVATE KEY/, "it is in the format of ssh.com. Convert it with `ssh-keygen -i -f key`"],
  [/BEGIN PGP/, "it is a PGP key. Let gpg-agent serve it as the SSH agent, and set no private key"],
  [/BEGIN (SSH2 |RSA )?PUBLIC KEY/, PUBLIC],
  [/BEGIN CERTIFICATE/, "it is an X.509 certificate. Give the private key"],
  [/\0/, "it is binary or UTF-16. Save the key as plain text, in OpenSSH or PEM form"],
  [/PRIVATE KEY-----./, "its line breaks are lost, or written as \\n. Give the key's lines as they are in its file"],
  [/^LS0tLS1CRUdJTi/, "it is a key in base64. Pass it through base64decode()"],
  [/^(~|\.{0,2})\/.*$|^.*\.(pem|key|ppk)$/, "it is a path. Use private_key_path, or pass it through file()"],
];

/** For text that is not in PEM's armor. */
export function describeNonKey(text: string): string {
  if (parsePublicKeys(text).length > 0) return PUBLIC;
  const [, cause] = MISTAKES.find(([pattern]) => pattern.test(text)) ?? [];
  return cause ?? 'it has no "-----BEGIN ... PRIVATE KEY-----" line. Give the text of a key in OpenSSH or PEM form';
}

/** For text in PEM's armor that holds no key which Node or ssh2 reads. */
export function describeUnreadable(pem: string): string {
  const body = Buffer.from(pem.replace(/-----.*-----/g, ""), "base64").toString("latin1");
  if (/sk-(ssh|ecdsa)-\S+@openssh\.com/.test(body)) {
    return "it belongs to a hardware security key, which only an agent can use. Add it with ssh-add, and set no private key";
  }
  return DAMAGED;
}
