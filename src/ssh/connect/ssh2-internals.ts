// Everything that uses private fields of ssh2. The tests of keys, certificates and keep-alives fail if they change.
import type { Client, ParsedKey } from "ssh2";

interface Protocol {
  ping(): void;
  authPK(user: string, key: ParsedKey, algorithm?: string, sign?: (data: Buffer) => void): void;
  _authsQueue: string[];
  _cipher: { encrypt(packet: Buffer): void };
  _packetRW: { write: { allocStart: number; alloc(length: number): Buffer; finalize(packet: Buffer): Buffer } };
}

/** These exist once `client.connect` has been called. */
const internalsOf = (client: Client) => client as Client & { _protocol: Protocol; _callbacks: (() => void)[] };

/** Sends a request that every server answers. `answered` is also called if the connection closes first. */
export function sendKeepAlive(client: Client, answered: () => void): void {
  const { _callbacks, _protocol } = internalsOf(client);
  _callbacks.push(answered);
  _protocol.ping();
}

/** How a public key takes part in a login. */
export interface KeyOffer {
  /** The algorithm's name in the request. */
  algorithm: string;
  /** Gives the signature field of the request, with its length in front. */
  sign(data: Buffer): Promise<Buffer>;
}

/** Takes over naming and signing for public key logins. `algorithm` is the one that ssh2 picked for the key. */
export function overrideKeyLogin(client: Client, offerFor: (key: ParsedKey, algorithm: string) => KeyOffer): void {
  const protocol = internalsOf(client)._protocol;
  const request = protocol.authPK.bind(protocol);
  protocol.authPK = (user, key, picked = key.type, accepted) => {
    const { algorithm, sign } = offerFor(key, picked);
    if (!accepted) return request(user, key, algorithm);
    request(user, key, algorithm, (data) => {
      const unsigned = data.subarray(4 + data.readUInt32BE()); // what is signed starts with the session ID
      sign(data)
        .then((signature) => sendKeyLogin(protocol, Buffer.concat([unsigned, signature])))
        .catch((error) => client.emit("error", error));
    });
  };
}

function sendKeyLogin(protocol: Protocol, payload: Buffer): void {
  const writer = protocol._packetRW.write;
  const packet = writer.alloc(payload.length);
  packet.set(payload, writer.allocStart);
  protocol._authsQueue.push("publickey");
  protocol._cipher.encrypt(writer.finalize(packet));
}
