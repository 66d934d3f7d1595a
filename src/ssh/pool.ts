import { addAbortSignal, type Duplex } from "node:stream";
import { abandonOnAbort } from "../runtime/abort";
import { messageOf } from "../runtime/errors";
import type { Connection } from "./connection";
import { dial } from "./dial";
import { ConnectError } from "./errors";
import { logIn } from "./log-in";
import { formatAddress, type Target } from "./settings";

/** A connection, with the one to the bastion that carries it. */
export interface Route {
  connection: Connection;
  bastion?: Connection;
}

interface Login {
  routes: Route[];
  pending?: { fingerprint: string | undefined; attempt: Promise<Route> };
}

const ATTEMPT_MS = 30_000;
const logins = new Map<string, Login>();

/**
 * A live connection to the target, or else one attempt at making it. Callers with the same credentials share
 * connections and attempts, which keeps us under sshd's limit on new connections.
 */
export async function acquire(target: Target): Promise<Route> {
  const bastion = target.bastion && (await acquire(target.bastion)).connection;
  const key = JSON.stringify([target, bastion?.fingerprint], (name, value) =>
    name === "fingerprint" || name === "sudoPassword" ? undefined : value,
  );
  const login = logins.get(key) ?? { routes: [] };
  logins.set(key, login);
  const { fingerprint } = target;
  for (;;) {
    login.routes = login.routes.filter(({ connection }) => connection.alive);
    const shared = login.routes.find(({ connection }) => !fingerprint || connection.fingerprint === fingerprint);
    if (shared) return shared;
    if (!login.pending) break;
    if (login.pending.fingerprint === fingerprint) return login.pending.attempt;
    await login.pending.attempt.catch(() => {});
  }
  const attempt = attemptLogin(target, bastion)
    .then((connection) => {
      login.routes.push({ connection, bastion });
      return { connection, bastion };
    })
    .finally(() => {
      login.pending = undefined;
    });
  login.pending = { fingerprint, attempt };
  return attempt;
}

async function attemptLogin(target: Target, bastion: Connection | undefined): Promise<Connection> {
  const failed = new AbortController();
  const { signal } = failed;
  const timer = setTimeout(() => failed.abort(noAnswer(target)), ATTEMPT_MS);
  const open = () => (bastion ? throughBastion(bastion, target, signal) : dial(target, target.proxy, signal));
  try {
    return await abandonOnAbort(signal, logIn(target, open, signal));
  } catch (error) {
    failed.abort(); // closes whatever the attempt opened
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

async function throughBastion(bastion: Connection, target: Target, signal: AbortSignal): Promise<Duplex> {
  try {
    return addAbortSignal(signal, await bastion.forward(target));
  } catch (error) {
    throw new ConnectError("unreachable", `The bastion cannot reach ${formatAddress(target)}: ${messageOf(error)}.`);
  }
}

export const noAnswer = (target: Target): ConnectError =>
  new ConnectError(
    "unreachable",
    `No answer from ${formatAddress(target)}${target.bastion ? ` through ${formatAddress(target.bastion)}` : ""}.`,
  );
