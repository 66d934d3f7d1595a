import type { Duplex } from "node:stream";
import { Client, type ServerHostKeyAlgorithm } from "ssh2";
import { formatAddress } from "../../net/address";
import { Connection } from "../connection";
import { ConnectError, HostKeyError, IncompleteLoginError } from "../errors";
import { acceptsKey, type HostKey, type SshTarget } from "../settings";
import { describeMismatch, HOST_KEY_ALGORITHMS, KEY_EXCHANGES } from "./algorithms";
import { loadIdentities } from "./identities";
import { signForStandIns } from "./key-login";
import { loginMethods, MethodQueue } from "./login-methods";
import { ProxyCommandError } from "./proxy-command";
import { hostKeyOf } from "./public-key";

export interface LoginAttempt {
  signal: AbortSignal;
  open(): Promise<Duplex>;
  /** Called when the machine has sent its first bytes. */
  greeted(): void;
  /** Called when the machine has shown an acceptable key. From then on it is logging us in. */
  answered(): void;
}

/**
 * Checks the host key, then logs in. A server shows one of its keys per handshake and a fingerprint does not tell
 * which, so after a mismatch its other kinds of key are asked for in turn.
 */
export async function logIn(target: SshTarget, attempt: LoginAttempt): Promise<Connection> {
  const methods = loginMethods(target.credentials, await loadIdentities(target.credentials, attempt.signal));
  const mismatched: HostKey[] = [];
  let algorithms = HOST_KEY_ALGORITHMS;
  while (algorithms.length > 0) {
    const outcome = await handshake(await attempt.open(), target, algorithms, new MethodQueue(methods), attempt);
    if (outcome instanceof Connection) return outcome;
    if (!outcome) break;
    mismatched.push(outcome);
    algorithms = algorithms.filter((name) => name.replace(/^rsa-sha2-.*/, "ssh-rsa") !== outcome.type);
  }
  if (mismatched.length > 0) throw new HostKeyError(target, mismatched);
  throw new Error(`${formatAddress(target)} has no Ed25519, ECDSA or RSA host key.`);
}

/** Resolves to the connection, to a host key that is not the expected one, or to nothing if no kind of key is shared. */
function handshake(
  sock: Duplex,
  target: SshTarget,
  serverHostKey: ServerHostKeyAlgorithm[],
  methods: MethodQueue,
  { greeted, answered }: LoginAttempt,
) {
  const address = formatAddress(target);
  const client = new Client();
  return new Promise<Connection | HostKey | undefined>((resolve, reject) => {
    let accepted: HostKey | undefined;
    const refuse = (cause: string) => {
      const reason = `${address} refused the login of "${target.credentials.user}": ${cause}.`;
      reject(methods.incomplete ? new IncompleteLoginError(reason) : new ConnectError("refused", reason));
    };
    const drop = (reason: string) => reject(new ConnectError("dropped", `Cannot reach ${address}: ${reason}.`));
    client.once("handshake", answered);
    client.on("ready", () => accepted && resolve(new Connection(client, sock, accepted)));
    client.on("change password", () => refuse("the password has expired"));
    client.on("close", () => drop("it closed the connection"));
    client.on("error", (error) => {
      const { level, message } = error;
      if (error instanceof ProxyCommandError) reject(error.about(address));
      else if (message.includes("no matching host key")) resolve(undefined);
      else if (message.includes("no matching")) reject(new Error(describeMismatch(address, message)));
      else if (level === "client-authentication") refuse(methods.describeRefusal());
      else if (/authentication failures/i.test(message)) refuse("too many keys were offered");
      else drop(message);
      sock.destroy();
    });
    client.connect({
      sock,
      username: target.credentials.user,
      authHandler: (wanted, lastAccepted) => methods.next(wanted, lastAccepted),
      algorithms: { serverHostKey, kex: KEY_EXCHANGES },
      readyTimeout: 0,
      // It must return a plain boolean: ssh2 treats a promise as true. It is called again at each key exchange.
      hostVerifier: (key: Buffer) => {
        const shown = hostKeyOf(key);
        if (acceptsKey(target, shown)) accepted ??= shown;
        if (accepted?.fingerprint === shown.fingerprint) return true;
        resolve(shown);
        return false;
      },
    });
    signForStandIns(client);
    // ssh2 has paused the stream by now, so this listener takes nothing from it.
    sock.once("data", greeted);
  });
}
