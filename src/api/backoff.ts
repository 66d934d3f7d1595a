import { sleep } from "../runtime/abort";
import type { ErrorFacts } from "./api-error";

const RATE_LIMIT = { firstMs: 1000, longestMs: 30_000, retries: 8, budgetMs: 300_000 };
const FAULT = { firstMs: 200, longestMs: 4000, retries: 5, budgetMs: 90_000 };
const LONGEST_HINT_MS = 120_000;

/** How long to pause after a failure that is worth a retry. Undefined if the request has been tried enough. */
export function pauseAfter(facts: ErrorFacts, retries: number, elapsedMs: number): number | undefined {
  const policy = facts.status === 429 ? RATE_LIMIT : FAULT;
  if (retries >= policy.retries || elapsedMs > policy.budgetMs) return undefined;
  const jittered = Math.min(policy.firstMs * 2 ** retries, policy.longestMs) * (0.5 + Math.random() / 2);
  return Math.max(jittered, hintOf(facts) ?? 0);
}

/** The pause that the server asks for. */
export const hintOf = ({ retryAfterMs }: ErrorFacts) => retryAfterMs && Math.min(retryAfterMs, LONGEST_HINT_MS);

/** One pause for all requests after a fault, since a struggling server is not helped by the other nine. */
export function createSharedPause() {
  let resumeAt = 0;
  return {
    start(ms: number): void {
      resumeAt = Math.max(resumeAt, performance.now() + ms);
    },
    async waitOut(signal: AbortSignal): Promise<void> {
      while (performance.now() < resumeAt) {
        const remaining = resumeAt - performance.now();
        await sleep(remaining + Math.random() * Math.min(remaining / 2, 1000), signal);
      }
    },
  };
}
