import type { Duplex } from "node:stream";
import { type AnyAuthMethod, Client, type ServerHostKeyAlgorithm } from "ssh2";
import { Connection } from "./connection";
import { ConnectError, HostKeyError } from "./errors";
import { type Identities, loadIdentities } from "./identities";
import { signForStandIns, standIn } from "./key-login";
import type { Identity } from "./private-key";
import { fingerprintOf, keyTypeOf } from "./public-key";
import { type Credentials, formatAddress, type Target } from "./settings";

const HOST_KEY_ALGORITHMS: ServerHostKeyAlgorithm[] = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
  "rsa-sha2-512",
  "rsa-sha2-256",
  "ssh-rsa",
];

/**
 * Checks the host key, then logs in. A server shows one of its keys per handshake and a fingerprint does not tell
 * which, so after a mismatch its other kinds of key are asked for in turn.
 */
export async function logIn(target: Target, open: () => Promise<Duplex>, signal: AbortSignal): Promise<Connection> {
  const methods = loginMethods(target.credentials, await loadIdentities(target.credentials, signal));
  const mismatched: string[] = [];
  let algorithms = HOST_KEY_ALGORITHMS;
  while (algorithms.length > 0) {
    const outcome = await handshake(await open(), target, algorithms, methods);
    if (outcome instanceof Connection) return outcome;
    if (!outcome) break;
    mismatched.push(fingerprintOf(outcome));
    algorithms = algorithms.filter((name) => name.replace(/^rsa-sha2-.*/, "ssh-rsa") !== keyTypeOf(outcome));
  }
  if (mismatched.length > 0) throw new HostKeyError(target, mismatched);
  throw new Error(`${formatAddress(target)} has no Ed25519, ECDSA or RSA host key.`);
}

function loginMethods({ user: username, password }: Credentials, { own, agent }: Identities): AnyAuthMethod[] {
  const byKey = (identity: Identity): AnyAuthMethod => ({ type: "publickey", username, key: standIn(identity) });
  const byPassword = (password: string): AnyAuthMethod[] => [
    { type: "password", username, password },
    {
      type: "keyboard-interactive",
      username,
      prompt: (_name, _instructions, _language, prompts, answer) => answer(prompts.map(() => password)),
    },
  ];
  const methods = [...own.map(byKey), ...(password === undefined ? [] : byPassword(password)), ...agent.map(byKey)];
  return methods.length > 0 ? methods : [{ type: "none", username }];
}

/** Resolves to the connection, to a host key that is not the expected one, or to nothing if no kind of key is shared. */
function handshake(sock: Duplex, target: Target, serverHostKey: ServerHostKeyAlgorithm[], methods: AnyAuthMethod[]) {
  const address = formatAddress(target);
  const client = new Client();
  return new Promise<Connection | Buffer | undefined>((resolve, reject) => {
    let fingerprint = target.fingerprint;
    const refuse = (reason: string) =>
      reject(new ConnectError("refused", `${address} refused the login of "${target.credentials.user}": ${reason}.`));
    const drop = (reason: string) => reject(new ConnectError("dropped", `Cannot reach ${address}: ${reason}.`));
    client.on("ready", () => resolve(new Connection(client, sock, fingerprint ?? "")));
    client.on("change password", () => refuse("the password has expired"));
    client.on("close", () => drop("it closed the connection"));
    client.on("error", ({ level, message }) => {
      if (message.includes("no matching host key")) resolve(undefined);
      else if (message.includes("no matching"))
        reject(new Error(`${address} shares no algorithm with us. ${message}.`));
      else if (level === "client-authentication") refuse(describeRefusal(methods));
      else if (/authentication failures/i.test(message)) refuse("too many keys were offered");
      else drop(message);
      sock.destroy();
    });
    client.connect({
      sock,
      username: target.credentials.user,
      authHandler: methods,
      algorithms: { serverHostKey },
      readyTimeout: 0,
      keepaliveInterval: 5_000,
      keepaliveCountMax: 24,
      // It must return a plain boolean: ssh2 treats a promise as true. It is called again at each key exchange.
      hostVerifier: (key: Buffer) => {
        fingerprint ??= fingerprintOf(key);
        if (fingerprint === fingerprintOf(key)) return true;
        resolve(Buffer.from(key));
        return false;
      },
    });
    signForStandIns(client);
  });
}

function describeRefusal(methods: AnyAuthMethod[]): string {
  const keys = methods.filter(({ type }) => type === "publickey").length;
  const offered = [
    ...(keys > 0 ? [keys === 1 ? "the key" : `${keys} keys`] : []),
    ...(methods.some(({ type }) => type === "password") ? ["the password"] : []),
  ];
  return offered.length > 0 ? `it did not accept ${offered.join(" or ")}` : "there is no key or password to offer";
}
