import { addAbortSignal, type Duplex } from "node:stream";
import { formatAddress } from "../../net/address";
import { abandonOnAbort } from "../../runtime/abort";
import { messageOf } from "../../runtime/errors";
import { type Connection, SLOW_LOGIN_MS } from "../connection";
import { ConnectError, onTheWay } from "../errors";
import { acceptsKey, type SshTarget } from "../settings";
import { dial } from "./dial";
import { logIn } from "./log-in";
import { dialCommand } from "./proxy-command";

interface Pending {
  /** The keys that the attempt accepts. */
  expecting: string;
  attempt: Promise<Connection>;
  progress: Progress;
}

interface Login {
  connections: Connection[];
  pending?: Pending;
}

/** How far an attempt has come. */
export interface Progress {
  /** Whether the machine has sent anything. */
  hasGreeted: boolean;
  isLoggingIn(): boolean;
}

/** Is called for each hop that has to be waited for. */
type OnWait = (progress: Progress) => void;

const ATTEMPT_MS = 30_000;
const NOT_OF_THE_LOGIN = ["fingerprint", "known", "sudoPassword"];
/** How a bastion words it when the machine itself is at fault, and not a name lookup or its own policy. */
const SILENT_OR_CLOSED = /connection refused|timed out|no route to host|host is (down|unreachable)/i;
const logins = new Map<string, Login>();

/**
 * A live connection to the target, or else one attempt at making it. Callers with the same credentials share
 * connections and attempts, which keeps us under sshd's limit on new connections.
 */
export async function acquire(target: SshTarget, onWait: OnWait): Promise<Connection> {
  const bastion = target.bastion && (await acquire(target.bastion, onWait).catch(onTheWay));
  const key = JSON.stringify([target, fingerprintsOf(bastion)], (name, value) =>
    NOT_OF_THE_LOGIN.includes(name) ? undefined : value,
  );
  const login = logins.get(key) ?? { connections: [] };
  logins.set(key, login);
  const expecting = JSON.stringify([target.fingerprint, target.known]);
  for (;;) {
    login.connections = login.connections.filter(({ alive }) => alive);
    const shared = login.connections.find(({ hostKey }) => acceptsKey(target, hostKey));
    if (shared) return shared;
    login.pending ??= { expecting, ...startLogin(target, bastion, login) };
    const { pending } = login;
    onWait(pending.progress);
    if (pending.expecting === expecting) return pending.attempt;
    await pending.attempt.catch(() => {});
  }
}

/** The keys that a connection and the ones that carry it have seen, in the order of `hopsOf`. */
const fingerprintsOf = (connection: Connection | undefined): string[] =>
  connection ? [connection.hostKey.fingerprint, ...fingerprintsOf(connection.via)] : [];

/** The target, with each hop bound to the key that it showed on this connection. */
export function pinnedTo({ hostKey: { fingerprint }, via }: Connection, target: SshTarget): SshTarget {
  return { ...target, fingerprint, bastion: via && target.bastion && pinnedTo(via, target.bastion) };
}

function startLogin(target: SshTarget, bastion: Connection | undefined, login: Login): Omit<Pending, "expecting"> {
  const failed = new AbortController();
  const { signal } = failed;
  let answeredAt = 0;
  const isLoggingIn = () => Date.now() < answeredAt + SLOW_LOGIN_MS || bastion?.settling === true;
  const progress = { isLoggingIn, hasGreeted: false };
  const timer = setInterval(() => isLoggingIn() || failed.abort(noAnswer(target, progress)), ATTEMPT_MS);
  const greeted = () => {
    progress.hasGreeted = true;
  };
  const answered = () => {
    answeredAt = Date.now();
  };
  const attempt = abandonOnAbort(
    signal,
    logIn(target, { signal, greeted, answered, open: () => open(target, bastion, signal) }),
  )
    .then((connection) => {
      connection.via = bastion;
      login.connections.push(connection);
      return connection;
    })
    .catch((error) => {
      failed.abort(); // closes whatever the attempt opened
      throw error;
    })
    .finally(() => {
      clearInterval(timer);
      login.pending = undefined;
    });
  return { attempt, progress };
}

async function open(target: SshTarget, bastion: Connection | undefined, signal: AbortSignal): Promise<Duplex> {
  if (!bastion)
    return target.proxyCommand ? dialCommand(target.proxyCommand, signal) : dial(target, target.proxy, signal);
  try {
    return addAbortSignal(signal, await bastion.forward(target));
  } catch (error) {
    const failure = !bastion.alive ? "dropped" : SILENT_OR_CLOSED.test(messageOf(error)) ? "unreachable" : "route";
    throw new ConnectError(failure, `The bastion cannot reach ${formatAddress(target)}: ${messageOf(error)}.`);
  }
}

export function noAnswer(target: SshTarget, progress?: Progress): ConnectError {
  const way = target.bastion ? ` through ${formatAddress(target.bastion)}` : "";
  // With a proxy, the silence may be its own.
  const failure = progress?.hasGreeted ? "dropped" : target.proxy || target.proxyCommand ? "route" : "unreachable";
  return new ConnectError(failure, `No answer from ${formatAddress(target)}${way}.`);
}
