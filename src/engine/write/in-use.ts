// Terraform orders deletes by references, and the platform has dependencies that no reference shows.

import { ApiError } from "../../api/api-error";
import type { Limit } from "../../api/poll";
import { sleep } from "../../runtime/abort";
import type { ResourceType } from "../declare/object-type";
import type { PlatformProvider } from "../provider/platform";
import { deletesOf } from "./other-deletes";
import { isRefusal } from "./retries";

const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [1000, 4000];
/** How long the platform may take to release what a deleted object used. */
const RELEASE_MS = 5000;

/** Some services say only "conflict". One that the type's own `retries` cover has been waited for already. */
function isInUse(error: unknown, { retries = [] }: ResourceType): error is ApiError {
  if (!(error instanceof ApiError) || error.facts.outcomeUnknown) return false;
  const isRetried = retries.some(
    (rule) => !rule.when && (rule.method ?? "DELETE") === "DELETE" && isRefusal(error, rule),
  );
  return /in_use/i.test(error.facts.code ?? "") || (isRefusal(error, { code: "conflict" }) && !isRetried);
}

/** Repeats a delete that is refused because the object is in use, for as long as the run deletes other things. */
export async function retryWhileInUse<T>(
  type: ResourceType,
  { provider, signal }: { provider: PlatformProvider; signal: AbortSignal },
  limit: Limit,
  attempt: () => Promise<T>,
): Promise<T> {
  const deletes = deletesOf(provider);
  const deadline = performance.now() + limit.ms;
  let pauseMs = FIRST_PAUSE_MS;

  /** Only a finished delete earns another try, so two that wait cannot keep each other waiting. */
  async function awaitAnotherDelete(triedAt: number, refusal: ApiError): Promise<void> {
    do {
      if (performance.now() + pauseMs > deadline) throw refusal.with(`It was still in use after ${limit.label}.`);
      await sleep(pauseMs, signal).catch(() => Promise.reject(refusal.with("Terraform was interrupted.")));
      pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
      if (deletes.lastDoneAt + RELEASE_MS > triedAt) return;
    } while (deletes.running > 0);
    throw refusal;
  }

  for (;;) {
    const triedAt = performance.now();
    try {
      return await attempt();
    } catch (error) {
      if (!isInUse(error, type)) throw error;
      deletes.running--;
      await awaitAnotherDelete(triedAt, error).finally(() => deletes.running++);
    }
  }
}
