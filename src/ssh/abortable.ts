/** Stops waiting for a promise when the signal aborts. The work behind it goes on, since others may share it. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Like `abortable`, but also gives up after `ms`, with the result of `late`. */
export async function within<T>(promise: Promise<T>, ms: number, signal: AbortSignal, late: () => T): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const expired = new Promise((resolve) => {
    timer = setTimeout(resolve, Math.min(ms, 2 ** 31 - 1));
  });
  try {
    return await abortable(Promise.race([promise, expired.then(late)]), signal);
  } finally {
    clearTimeout(timer);
  }
}
