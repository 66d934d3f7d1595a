import type { KexAlgorithm, ServerHostKeyAlgorithm } from "ssh2";

export const HOST_KEY_ALGORITHMS: ServerHostKeyAlgorithm[] = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
  "rsa-sha2-512",
  "rsa-sha2-256",
  "ssh-rsa",
];

/**
 * The quickest first. A group that the server picks comes last: Node tests it for primality, which at 8,192 bits
 * blocks the whole process for a long time.
 */
export const KEY_EXCHANGES: KexAlgorithm[] = [
  "curve25519-sha256",
  "curve25519-sha256@libssh.org",
  "ecdh-sha2-nistp256",
  "ecdh-sha2-nistp384",
  "ecdh-sha2-nistp521",
  "diffie-hellman-group14-sha256",
  "diffie-hellman-group15-sha512",
  "diffie-hellman-group16-sha512",
  "diffie-hellman-group17-sha512",
  "diffie-hellman-group18-sha512",
  "diffie-hellman-group-exchange-sha256",
];

/** Explains a "no matching ..." error of ssh2. */
export function describeMismatch(address: string, message: string): string {
  if (message.includes("key exchange")) {
    return (
      `${address} offers no key exchange that this provider has. It has no post-quantum ones, only ` +
      `${KEY_EXCHANGES.join(", ")}. Add one of these to KexAlgorithms in the server's sshd_config.`
    );
  }
  const [kind, setting, usual] = message.includes("cipher")
    ? ["cipher", "Ciphers", "aes128-gcm@openssh.com"]
    : message.includes("MAC")
      ? ["message authentication code", "MACs", "hmac-sha2-256-etm@openssh.com"]
      : ["compression", "Compression", "no"];
  return `${address} offers no ${kind} that this provider has. Allow "${usual}" under ${setting} in its sshd_config.`;
}
