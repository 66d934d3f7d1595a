// ssh2 signs only with plain keys that it parsed itself, and labels a signature with the name of the offered key,
// which is wrong for a certificate. So it gets stand-ins, and the signed request is finished here.
import { type Client, type ParsedKey, utils } from "ssh2";
import type { Identity } from "./private-key";
import { isCertificate, keyTypeOf } from "./public-key";
import { strings } from "./wire";

type StandIn = ParsedKey & { identity: Identity };

/** The parts of ssh2's Protocol that are used here. The key and certificate tests fail if they change. */
interface Protocol {
  authPK(user: string, key: StandIn, algorithm?: string, sign?: (data: Buffer) => void): void;
  _authsQueue: string[];
  _cipher: { encrypt(packet: Buffer): void };
  _packetRW: { write: { allocStart: number; alloc(length: number): Buffer; finalize(packet: Buffer): Buffer } };
}

const CERTIFICATE = "-cert-v01";

export function standIn(identity: Identity): StandIn {
  const anyParsedKey = utils.parseKey(strings("ssh-ed25519", Buffer.alloc(32)));
  return Object.assign(Object.create(anyParsedKey), {
    identity,
    // Given "ssh-rsa", ssh2 picks a hash that the server accepts.
    type: keyTypeOf(identity.blob).replace(`${CERTIFICATE}@openssh.com`, ""),
    getPublicSSH: () => identity.blob,
    isPrivateKey: () => true,
  });
}

/** Call after `client.connect`, which creates the protocol object. */
export function signForStandIns(client: Client): void {
  const protocol = (client as Client & { _protocol: Protocol })._protocol;
  const offer = protocol.authPK.bind(protocol);
  protocol.authPK = (user, key, algorithm = key.type, accepted) => {
    const { blob, sign } = key.identity;
    const offered = isCertificate(blob) ? `${algorithm}${CERTIFICATE}@openssh.com` : algorithm;
    if (!accepted) return offer(user, key, offered);
    offer(user, key, offered, (data) => {
      const request = data.subarray(4 + data.readUInt32BE()); // what is signed starts with the session ID
      sign(data, algorithm)
        .catch(() => strings(algorithm, "")) // the server turns this down, and the next identity gets its turn
        .then((signature) => send(protocol, Buffer.concat([request, strings(signature)])))
        .catch((error) => client.emit("error", error));
    });
  };
}

function send(protocol: Protocol, payload: Buffer): void {
  const writer = protocol._packetRW.write;
  const packet = writer.alloc(payload.length);
  packet.set(payload, writer.allocStart);
  protocol._authsQueue.push("publickey");
  protocol._cipher.encrypt(writer.finalize(packet));
}
