import { sleep, withTimeout } from "../runtime/abort";
import type { Api } from "./api";
import { ApiError, factsOf, interrupted } from "./api-error";

/** How long one wait may take. */
export interface Limit {
  readonly ms: number;
  /** For messages, such as `10m (timeouts.create)`. */
  readonly label: string;
}

export interface Watch<T> {
  /** Undefined means not yet. */
  look(api: Api): Promise<T | undefined>;
  /** What is being waited for and how it stands, for the message when time runs out. */
  describe(): string;
  /** Cues about other types of resource are passed over. */
  resourceType?(): string | null;
}

/** Looks that cues may bring forward. One more is earned each polling interval, so a busy tenant causes no flood. */
const BURST = 3;
/** Operations that began together end together, and one look serves all their cues. */
const GATHER_MS = 20;

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);
/** Short work is noticed soon, and long work costs few requests. */
const pollingInterval = (elapsedMs: number) => clamp(elapsedMs / 4, 300, 5000);
/** With cues arriving, polling only covers for lost ones. */
const safetyInterval = (elapsedMs: number) => clamp(elapsedMs / 2, 1500, 30_000);

/** Looks until there is a result. Passing faults are sat out; a refusal such as 401 or 403 ends the wait at once. */
export function pollUntil<T>(api: Api, limit: Limit, watch: Watch<T>): Promise<T> {
  return withTimeout(api.signal, limit.ms, async (signal) => {
    const started = performance.now();
    const cues = listenForCues(api, watch, signal);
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
          if (!(error instanceof ApiError) || !isWorthSittingOut(error)) throw error;
          lastFault = ` The last look failed: ${error.message}`;
        }
        const interval = pollingInterval(lookedAt - started);
        await cues.next(api.connection.isWatching() ? safetyInterval(lookedAt - started) : interval);
        const earned = () => credit - 1 + (performance.now() - lookedAt) / interval;
        await sleep(Math.max(GATHER_MS, (1 - earned()) * interval), signal).catch(() => {});
        credit = Math.min(BURST, earned());
        cues.clear();
      }
    } finally {
      cues.stop();
      api.connection.cache.clear();
    }
    if (api.signal.aborted) throw interrupted(true).with(watch.describe());
    throw new ApiError(`Timed out after ${limit.label}. ${watch.describe()}${lastFault}`, { outcomeUnknown: true });
  });
}

function isWorthSittingOut(error: ApiError): boolean {
  const { retryable, outcomeUnknown, status = 0, shape } = factsOf(error);
  const garbled = outcomeUnknown === true && status < 400;
  return retryable === true || garbled || (status === 404 && shape !== "flat");
}

function listenForCues<T>(api: Api, watch: Watch<T>, signal: AbortSignal) {
  let cued = false;
  let wake = () => {};
  const plain = (type: string) => type.replace(/[^a-z]/gi, "").toLowerCase();
  const stop = api.connection.watch((resourceType) => {
    const wanted = watch.resourceType?.();
    if (resourceType && wanted && plain(resourceType) !== plain(wanted)) return;
    cued = true;
    wake();
  });
  signal.addEventListener("abort", () => wake());
  return {
    stop,
    clear() {
      cued = false;
    },
    /** Ends with the first cue since `clear`, or after `ms`. */
    async next(ms: number): Promise<void> {
      if (cued || signal.aborted) return;
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        wake = resolve;
        timer = setTimeout(resolve, ms);
      });
      clearTimeout(timer);
    },
  };
}
