/** After Ctrl-C, this is how long it may take to learn the ID of what was just made. */
const GRACE_MS = 2000;

type Run<T> = (signal: AbortSignal) => Promise<T>;

/** Runs with a signal that aborts a moment after `signal` does. */
export async function withGracePeriod<T>(signal: AbortSignal, run: Run<T>): Promise<T> {
  const late = new AbortController();
  const abortLater = () => void setTimeout(() => late.abort(), GRACE_MS).unref();
  if (signal.aborted) abortLater();
  signal.addEventListener("abort", abortLater);
  try {
    return await run(late.signal);
  } finally {
    signal.removeEventListener("abort", abortLater);
  }
}

/** The longest delay that a timer takes. */
const FOREVER_MS = 2 ** 31 - 1;

/** Runs with a signal that aborts with `signal`, or when the time is up. A function gives a limit that may grow. */
export async function withTimeout<T>(
  signal: AbortSignal | undefined,
  ms: number | (() => number),
  run: Run<T>,
): Promise<T> {
  const limit = new AbortController();
  const abort = () => limit.abort();
  let timer: NodeJS.Timeout | undefined;
  function waitBeyond(grantedMs: number): void {
    const totalMs = typeof ms === "number" ? ms : ms();
    if (timer && totalMs <= grantedMs) abort();
    else timer = setTimeout(() => waitBeyond(totalMs), Math.min(totalMs - grantedMs, FOREVER_MS));
  }
  waitBeyond(0);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  try {
    return await run(limit.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/** For work that cannot be cancelled: stops waiting for it on abort. */
export function abandonOnAbort<T>(
  signal: AbortSignal,
  work: Promise<T>,
  reason: () => unknown = () => signal.reason,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(reason());
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Like `abandonOnAbort`, but also stops waiting after `ms`, with the result of `onTimeout`. */
export async function waitAtMost<T>(
  ms: number,
  work: Promise<T>,
  onTimeout: () => T,
  signal?: AbortSignal,
): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const expired = new Promise((resolve) => {
    timer = setTimeout(resolve, Math.min(ms, FOREVER_MS));
  });
  const first = Promise.race([work, expired.then(onTimeout)]);
  try {
    return await (signal ? abandonOnAbort(signal, first) : first);
  } finally {
    clearTimeout(timer);
  }
}

/** Rejects on abort. It uses the global timer, which tests can replace with a virtual clock. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(
      () => {
        signal?.removeEventListener("abort", abort);
        resolve();
      },
      Math.min(ms, FOREVER_MS),
    );
    signal?.addEventListener("abort", abort, { once: true });
  });
}
