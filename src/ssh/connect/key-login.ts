// ssh2 signs only with plain keys that it parsed itself, and labels a signature with the name of the offered key,
// which is wrong for a certificate. So it is given stand-ins, and we sign.
import { type Client, type ParsedKey, utils } from "ssh2";
import type { Identity } from "./private-key";
import { isCertificate, keyTypeOf } from "./public-key";
import { overrideKeyLogin } from "./ssh2-internals";
import { strings } from "./wire";

type StandIn = ParsedKey & { identity: Identity };

const CERTIFICATE = "-cert-v01@openssh.com";

export function standIn(identity: Identity): StandIn {
  const anyParsedKey = utils.parseKey(strings("ssh-ed25519", Buffer.alloc(32)));
  return Object.assign(Object.create(anyParsedKey), {
    identity,
    // Given "ssh-rsa", ssh2 picks a hash that the server accepts.
    type: keyTypeOf(identity.blob).replace(CERTIFICATE, ""),
    getPublicSSH: () => identity.blob,
    isPrivateKey: () => true,
  });
}

/** Call after `client.connect`. */
export function signForStandIns(client: Client): void {
  overrideKeyLogin(client, (key, algorithm) => {
    const { blob, sign } = (key as StandIn).identity;
    return {
      algorithm: isCertificate(blob) ? `${algorithm}${CERTIFICATE}` : algorithm,
      // If signing fails, the server turns down an empty signature, and the next identity gets its turn.
      sign: async (data) => strings(await sign(data, algorithm).catch(() => strings(algorithm, ""))),
    };
  });
}
