// How long to keep trying to connect, and when a machine counts as gone.
import { lookup } from "node:dns/promises";
import { formatAddress } from "../../net/address";
import { sleep, waitAtMost } from "../../runtime/abort";
import type { Connection } from "../connection";
import { ConnectError, IncompleteLoginError, onTheWay, SlowLoginError } from "../errors";
import type { SshTarget } from "../settings";
import { acquire, noAnswer, type Progress } from "./pool";

export interface ConnectOptions {
  signal: AbortSignal;
  timeoutMs: number;
  /** How much longer to wait while a machine has answered and is logging us in. */
  slowLoginMs?: number;
  /** Keep trying until the timeout, as for a machine that is still booting. Otherwise a refusal is final. */
  waitForBoot: boolean;
  /** Fail as "unreachable" only if the machine itself was silent or closed for the whole timeout. */
  confirmGone?: boolean;
}

/** A failure is remembered this long, so that later callers do not each wait for the same dead machine. */
const REMEMBER_FAILURE_MS = 30_000;
/** How long a machine that was found gone gets to show that it is back. */
const RECHECK_MS = 500;
const STEP_MS = 250;
const recentFailures = new Map<string, { error: ConnectError; until: number }>();

export async function reach(target: SshTarget, options: ConnectOptions): Promise<Connection> {
  if (options.waitForBoot) return retry(target, options);
  const key = JSON.stringify([target, options.confirmGone]);
  const recent = recentFailures.get(key);
  if (recent && recent.until > Date.now()) {
    if (!options.confirmGone || recent.error.failure !== "unreachable") throw recent.error;
    const connection = await retry(target, { ...options, timeoutMs: RECHECK_MS }).catch((error) => {
      throw isUnreachable(error) ? recent.error : error;
    });
    recentFailures.delete(key);
    return connection;
  }
  return (options.confirmGone ? reachOrConfirmGone : retry)(target, options).catch((error) => {
    if (error instanceof ConnectError) recentFailures.set(key, { error, until: Date.now() + REMEMBER_FAILURE_MS });
    throw error;
  });
}

const isUnreachable = (error: unknown): error is ConnectError =>
  error instanceof ConnectError && error.failure === "unreachable";

async function reachOrConfirmGone(target: SshTarget, options: ConnectOptions): Promise<Connection> {
  // The time that it takes to reach the bastion is not part of the wait for the machine.
  const bastion = target.bastion && (await retry(target.bastion, options).catch(onTheWay));
  // If the machine answered early in the wait, as one does that is shutting down, it gets a second wait.
  for (let waits = 1; ; waits++) {
    const otherFailures: ConnectError[] = [];
    try {
      return await retry(target, options, (error) => error.failure === "unreachable" || otherFailures.push(error));
    } catch (error) {
      if (!isUnreachable(error)) throw error;
      if (otherFailures.length === 0) {
        await checkRoute(target, bastion, options);
        throw error;
      }
      if (waits === 2) throw otherFailures[0];
    }
  }
}

/** A bastion or a name server that has gone silent looks just like a machine that has. */
async function checkRoute(target: SshTarget, bastion: Connection | undefined, { timeoutMs, signal }: ConnectOptions) {
  const answer = bastion ? bastion.ping() : lookup(target.host).then(Boolean, () => false);
  if (await waitAtMost(timeoutMs, answer, () => false, signal)) return;
  const silent = target.bastion ? `the bastion ${formatAddress(target.bastion)}` : `the name server for ${target.host}`;
  throw new ConnectError("route", `No answer from ${silent}.`);
}

async function retry(target: SshTarget, options: ConnectOptions, onFailure?: (error: ConnectError) => void) {
  const { signal, timeoutMs, waitForBoot, confirmGone, slowLoginMs = 0 } = options;
  const start = Date.now();
  let deadline = start + timeoutMs;
  let last = noAnswer(target);
  for (let failures = 0, refusals = 0; Date.now() < deadline; ) {
    try {
      let progress: Progress = { hasGreeted: false, isLoggingIn: () => false };
      const acquiring = acquire(target, (ofThisHop) => {
        progress = ofThisHop;
      });
      do {
        const step = Math.min(STEP_MS, deadline - Date.now());
        const connection = await waitAtMost<Connection | undefined>(step, acquiring, () => undefined, signal);
        if (connection) return connection;
        // Time spent in a login does not count against the timeout.
        if (progress.isLoggingIn()) deadline = Math.min(deadline + STEP_MS, start + timeoutMs + slowLoginMs);
      } while (Date.now() < deadline);
      if (refusals > 0) break;
      if (progress.isLoggingIn()) last = new SlowLoginError(target);
      else if (progress.hasGreeted) last = noAnswer(target, progress);
    } catch (error) {
      if (!(error instanceof ConnectError) || error.failure === "host-key") throw error;
      if (error instanceof IncompleteLoginError) throw error;
      const mayPass = error.failure === "dropped" || (confirmGone && error.failure !== "refused");
      if (!waitForBoot && !mayPass) throw error;
      onFailure?.(error);
      last = error;
      // A booting machine refuses logins until its keys are in place, but sshd penalises quick retries.
      const pause =
        error.failure === "refused"
          ? Math.min(1_500 * 2 ** refusals++, 10_000)
          : Math.min(200 * 2 ** failures++, confirmGone ? 400 : 3_000);
      await sleep(Math.max(0, Math.min(pause, deadline - Date.now())), signal);
    }
  }
  if (last instanceof SlowLoginError) throw last;
  throw new ConnectError(last.failure, `${last.message} Gave up after ${timeoutMs / 1000} s.`);
}
