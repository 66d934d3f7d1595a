import type { Api } from "../../api/api";
import { interrupted } from "../../api/api-error";
import { abandonOnAbort, sleep } from "../../runtime/abort";

/**
 * Runs one fetch at a time. Everyone who asks meanwhile gets the next one, so each is served by a fetch that began after
 * they asked. `restAfter` gives the pause after a fetch that took so long.
 */
export function sharedFetch<T>(
  fetch: (api: Api) => Promise<T>,
  restAfter: (tookMs: number) => number = () => 0,
): (api: Api) => Promise<T> {
  let previous: Promise<unknown> = Promise.resolve();
  let next: { readonly result: Promise<T>; readonly abandoned: AbortController; callers: number } | undefined;
  let restUntil = 0;

  async function fetchNext(api: Api): Promise<T> {
    await previous;
    if (restUntil > performance.now()) await sleep(restUntil - performance.now());
    next = undefined;
    const started = performance.now();
    const fetching = fetch(api);
    previous = fetching.then(
      () => {
        restUntil = performance.now() + restAfter(performance.now() - started);
      },
      () => {},
    );
    return fetching;
  }

  return (api) => {
    const abandoned = new AbortController();
    next ??= { result: fetchNext(api.withSignal(abandoned.signal)), abandoned, callers: 0 };
    const joined = next;
    joined.callers++;
    // One caller's limit must not end the fetch for the others, and one that nobody waits for must not hold up the next.
    return abandonOnAbort(api.signal, joined.result, () => interrupted(false)).finally(() => {
      if (--joined.callers === 0 && next !== joined) joined.abandoned.abort();
    });
  };
}
