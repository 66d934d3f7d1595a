import type { ClientChannel, ExecOptions, SFTPWrapper } from "ssh2";
import { sleep, waitAtMost } from "../runtime/abort";
import { acquire, noAnswer, pinnedTo } from "./connect/pool";
import type { Connection } from "./connection";
import { ConnectError, IncompleteLoginError, SlowLoginError } from "./errors";
import { formatAddress, type Target } from "./settings";

export interface ConnectOptions {
  signal: AbortSignal;
  timeoutMs: number;
  /** How much longer to wait while a machine has answered and is logging us in. */
  slowLoginMs?: number;
  /** Keep trying until the timeout, as for a machine that is still booting. Otherwise a refusal is final. */
  waitForBoot: boolean;
}

/** A machine that we have logged in to. It reconnects as needed, and only ever to the same host keys. */
export interface Host {
  readonly address: string;
  readonly fingerprint: string;
  /** The way to the machine, with each hop bound to the key that it showed. */
  readonly target: Target;
  readonly sudoPassword: string | undefined;
  readonly connection: Connection;
  readonly options: ConnectOptions;
  start(command: string, options?: ExecOptions): Promise<ClientChannel>;
  sftp(): Promise<SFTPWrapper>;
}

/** A failure is remembered this long, so that later callers do not each wait for the same dead machine. */
const REMEMBER_FAILURE_MS = 30_000;
const STEP_MS = 250;
const recentFailures = new Map<string, { error: ConnectError; until: number }>();

export async function connect(target: Target, options: ConnectOptions): Promise<Host> {
  let connection = await reach(target, options);
  const pinned = pinnedTo(connection, target);
  async function reconnecting<T>(open: () => Promise<T | undefined>): Promise<T> {
    for (let reconnects = 0; ; reconnects++) {
      const session = await open();
      if (session) return session;
      if (reconnects === (options.waitForBoot ? 3 : 1)) throw noAnswer(target);
      connection = await reach(pinned, options);
    }
  }
  return {
    address: formatAddress(target),
    fingerprint: connection.fingerprint,
    target: pinned,
    sudoPassword: target.sudoPassword,
    options,
    get connection() {
      return connection;
    },
    start: (command, exec) => reconnecting(() => connection.start(command, options.signal, exec)),
    sftp: () => reconnecting(() => connection.sftp(options.signal)),
  };
}

async function reach(target: Target, options: ConnectOptions): Promise<Connection> {
  if (options.waitForBoot) return retry(target, options);
  const key = JSON.stringify(target);
  const recent = recentFailures.get(key);
  if (recent && recent.until > Date.now()) throw recent.error;
  return retry(target, options).catch((error) => {
    if (error instanceof ConnectError) recentFailures.set(key, { error, until: Date.now() + REMEMBER_FAILURE_MS });
    throw error;
  });
}

async function retry(target: Target, options: ConnectOptions): Promise<Connection> {
  const { signal, timeoutMs, waitForBoot, slowLoginMs = 0 } = options;
  const start = Date.now();
  let deadline = start + timeoutMs;
  let last = noAnswer(target);
  for (let failures = 0, refusals = 0; Date.now() < deadline; ) {
    try {
      let isLoggingIn = () => false;
      const acquiring = acquire(target, (check) => {
        isLoggingIn = check;
      });
      do {
        const step = Math.min(STEP_MS, deadline - Date.now());
        const connection = await waitAtMost<Connection | undefined>(step, acquiring, () => undefined, signal);
        if (connection) return connection;
        // The clock stands still while a machine logs us in.
        if (isLoggingIn()) deadline = Math.min(deadline + STEP_MS, start + timeoutMs + slowLoginMs);
      } while (Date.now() < deadline);
      if (isLoggingIn() && refusals === 0) last = new SlowLoginError(target);
    } catch (error) {
      if (!(error instanceof ConnectError) || error.failure === "host-key") throw error;
      if (error instanceof IncompleteLoginError) throw error;
      if (!waitForBoot && error.failure !== "dropped") throw error;
      last = error;
      // A booting machine refuses logins until its keys are in place, but sshd penalises quick retries.
      const pause =
        error.failure === "refused"
          ? Math.min(1_500 * 2 ** refusals++, 10_000)
          : Math.min(200 * 2 ** failures++, 3_000);
      await sleep(Math.max(0, Math.min(pause, deadline - Date.now())), signal);
    }
  }
  if (last instanceof SlowLoginError) throw last;
  throw new ConnectError(last.failure, `${last.message} Gave up after ${timeoutMs / 1000} s.`);
}
