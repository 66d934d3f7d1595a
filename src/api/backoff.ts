import { sleep } from "../runtime/abort";
import type { ErrorFacts } from "./api-error";

const RATE_LIMIT = { firstMs: 1000, longestMs: 30_000, retries: 8, budgetMs: 300_000 };
const FAULT = { firstMs: 200, longestMs: 4000, retries: 5, budgetMs: 90_000 };
const LONGEST_HINT_MS = 120_000;

/** One pause for all requests: the rate limit is per key, and a struggling server is not helped by the other nine. */
export interface Backoff {
  /** Waits out the shared pause, and this request's own. */
  wait(ownMs: number, signal: AbortSignal): Promise<void>;
  /** Starts the pause after a failure that is worth a retry, and gives its length. Undefined if the request has been tried enough. */
  pauseAfter(facts: ErrorFacts, retries: number, elapsedMs: number): number | undefined;
  /** How long the server's rate limit has held all requests up so far. */
  rateLimitedMs(): number;
}

export function createBackoff(): Backoff {
  let resumeAt = 0;
  let rateLimitedMs = 0;
  return {
    rateLimitedMs: () => rateLimitedMs,
    async wait(ownMs, signal) {
      if (ownMs > 0) await sleep(ownMs, signal);
      while (performance.now() < resumeAt) {
        const remaining = resumeAt - performance.now();
        await sleep(remaining + Math.random() * Math.min(remaining / 2, 1000), signal);
      }
    },
    pauseAfter({ status, retryAfterMs = 0 }, retries, elapsedMs) {
      const policy = status === 429 ? RATE_LIMIT : FAULT;
      if (retries >= policy.retries || elapsedMs > policy.budgetMs) return undefined;
      const jittered = Math.min(policy.firstMs * 2 ** retries, policy.longestMs) * (0.5 + Math.random() / 2);
      const pause = Math.max(jittered, Math.min(retryAfterMs, LONGEST_HINT_MS));
      if (status === 429) rateLimitedMs += Math.max(0, pause - Math.max(0, resumeAt - performance.now()));
      resumeAt = Math.max(resumeAt, performance.now() + pause);
      return pause;
    },
  };
}
