import { sleep, withTimeout } from "../runtime/abort";
import type { Api, Connection } from "./api";
import { ApiError, factsOf, interrupted } from "./api-error";

/** How long one wait may take. */
export interface Limit {
  readonly ms: number;
  /** For messages, such as `10m (timeouts.create)`. */
  readonly label: string;
}

/** How long to look for the effect of a write that is done, or whose answer was lost. */
export const LAG_MS = 20_000;

export const shortLimit = (limit?: Limit): Limit =>
  limit && limit.ms <= LAG_MS ? limit : { ms: LAG_MS, label: `${LAG_MS / 1000}s` };

export interface Watch<T> {
  /** Undefined means not yet. */
  look(api: Api): Promise<T | undefined>;
  /** What is being waited for and how it stands, for the message when time runs out. */
  describe(): string;
  /** For a change that is done, and only has to show in reads. No event announces that. */
  readonly unannounced?: true;
}

/** How many early looks events may cause in a row. After that, a busy tenant causes one per polling interval. */
const BURST = 3;
/** Operations that began together end together, and one look serves all their events. */
const GATHER_MS = 20;

const LONGEST_EXTENSION_MS = 300_000;

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);
/** Short work is noticed soon, and long work costs few requests. */
const pollingInterval = (elapsedMs: number) => clamp(elapsedMs / 4, 300, 5000);
/** With events arriving, polling only covers for lost ones. */
const safetyInterval = (elapsedMs: number) => clamp(elapsedMs / 2, 1500, 30_000);

/** Looks until there is a result. A fault that is worth a retry does not end the wait; a refusal such as 401 or 403 ends the wait at once. */
export function pollUntil<T>(api: Api, limit: Limit, watch: Watch<T>): Promise<T> {
  const heldBefore = api.connection.rateLimitedMs();
  // Time spent obeying the server does not count against the wait.
  const limitMs = () => limit.ms + Math.min(api.connection.rateLimitedMs() - heldBefore, LONGEST_EXTENSION_MS);
  return withTimeout(api.signal, limitMs, async (signal) => {
    const started = performance.now();
    const watched = watch.unannounced ? undefined : api.connection;
    const events = listenForEvents(watched, signal);
    let credit = BURST;
    let lastFault = "";
    try {
      while (!signal.aborted) {
        const lookedAt = performance.now();
        try {
          const result = await watch.look(api.withSignal(signal));
          if (result !== undefined) return result;
          lastFault = "";
        } catch (error) {
          if (signal.aborted) break;
          if (!(error instanceof ApiError) || !mayClearUp(error)) throw error;
          lastFault = ` The last look failed: ${error.message}`;
        }
        const interval = pollingInterval(lookedAt - started);
        await events.next(watched?.isWatching() ? safetyInterval(lookedAt - started) : interval);
        const earned = () => credit - 1 + (performance.now() - lookedAt) / interval;
        await sleep(Math.max(GATHER_MS, (1 - earned()) * interval), signal).catch(() => {});
        credit = Math.min(BURST, earned());
        events.clear();
      }
    } finally {
      events.stop?.();
      watched?.cache.clear();
    }
    if (api.signal.aborted) throw interrupted(true).with(watch.describe());
    const message = `Timed out after ${limit.label}. ${watch.describe()}${lastFault}`;
    throw new ApiError(message, { outcomeUnknown: true, timedOut: true });
  });
}

/** Waits for reads to catch up with a write. Undefined if they have not after `LAG_MS`, or `limit` if that is less. */
export function awaitReads<T>(api: Api, look: Watch<T>["look"], limit?: Limit): Promise<T | undefined> {
  return pollUntil(api, shortLimit(limit), { look, describe: () => "", unannounced: true }).catch((error: unknown) => {
    if (factsOf(error).timedOut) return undefined;
    throw error;
  });
}

function mayClearUp(error: ApiError): boolean {
  const { retryable, outcomeUnknown, status = 0, shape } = factsOf(error);
  const garbled = outcomeUnknown === true && status < 400;
  return retryable === true || garbled || (status === 404 && shape !== "flat");
}

function listenForEvents(connection: Connection | undefined, signal: AbortSignal) {
  let arrived = false;
  let wakeUp = () => {};
  const stop = connection?.watch(() => {
    arrived = true;
    wakeUp();
  });
  signal.addEventListener("abort", () => wakeUp());
  return {
    stop,
    clear() {
      arrived = false;
    },
    /** Ends with the first event since `clear`, or after `ms`. */
    async next(ms: number): Promise<void> {
      if (arrived || signal.aborted) return;
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        wakeUp = resolve;
        timer = setTimeout(resolve, ms);
      });
      clearTimeout(timer);
    },
  };
}
