import type { ClientChannel } from "ssh2";
import { sleep, waitAtMost } from "../runtime/abort";
import type { Connection } from "./connection";
import { ConnectError } from "./errors";
import { acquire, noAnswer, type Route } from "./pool";
import { formatAddress, type Target } from "./settings";

export interface ConnectOptions {
  signal: AbortSignal;
  timeoutMs: number;
  /** Keep trying until the timeout, as for a machine that is still booting. Otherwise a refusal is final. */
  waitForBoot: boolean;
}

/** A machine that we have logged in to. It reconnects as needed, and only ever to the same host keys. */
export interface Host {
  readonly address: string;
  readonly fingerprint: string;
  readonly bastionFingerprint: string | undefined;
  readonly sudoPassword: string | undefined;
  readonly connection: Connection;
  readonly options: ConnectOptions;
  start(command: string): Promise<ClientChannel>;
}

/** A failure is remembered this long, so that later callers do not each wait for the same dead machine. */
const REMEMBER_FAILURE_MS = 30_000;
const recentFailures = new Map<string, { error: ConnectError; until: number }>();

export async function connect(target: Target, options: ConnectOptions): Promise<Host> {
  const route = await reach(target, options);
  const { fingerprint } = route.connection;
  const bastionFingerprint = route.bastion?.fingerprint;
  const bastion = target.bastion && { ...target.bastion, fingerprint: bastionFingerprint };
  let { connection } = route;
  return {
    address: formatAddress(target),
    fingerprint,
    bastionFingerprint,
    sudoPassword: target.sudoPassword,
    options,
    get connection() {
      return connection;
    },
    async start(command) {
      for (let reconnects = 0; ; reconnects++) {
        const channel = await connection.start(command, options.signal);
        if (channel) return channel;
        if (reconnects === (options.waitForBoot ? 3 : 1)) throw noAnswer(target);
        ({ connection } = await reach({ ...target, fingerprint, bastion }, options));
      }
    },
  };
}

async function reach(target: Target, options: ConnectOptions): Promise<Route> {
  if (options.waitForBoot) return retry(target, options);
  const key = JSON.stringify(target);
  const recent = recentFailures.get(key);
  if (recent && recent.until > Date.now()) throw recent.error;
  return retry(target, options).catch((error) => {
    if (error instanceof ConnectError) recentFailures.set(key, { error, until: Date.now() + REMEMBER_FAILURE_MS });
    throw error;
  });
}

async function retry(target: Target, { signal, timeoutMs, waitForBoot }: ConnectOptions): Promise<Route> {
  const deadline = Date.now() + timeoutMs;
  let last = noAnswer(target);
  for (let failures = 0, refusals = 0; Date.now() < deadline; ) {
    try {
      const route = await waitAtMost<Route | undefined>(
        deadline - Date.now(),
        acquire(target),
        () => undefined,
        signal,
      );
      if (route) return route;
    } catch (error) {
      if (!(error instanceof ConnectError) || error.failure === "host-key") throw error;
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
  throw new ConnectError(last.failure, `${last.message} Gave up after ${timeoutMs / 1000} s.`);
}
