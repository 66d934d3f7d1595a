import { rmSync, statSync, writeFileSync } from "node:fs";
import { sleep } from "../runtime/abort";
import { codeOf } from "../runtime/errors";
import { ApiError } from "./api-error";

// These three values match the fm CLI's, since it takes the same lock.
const RETRY_MS = 50;
const WAIT_LIMIT_MS = 5000;
const STALE_MS = 120_000;

export async function withCliLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const lock = `${file}.lock`;
  const started = performance.now();
  while (!take(lock)) {
    if (performance.now() - started > WAIT_LIMIT_MS) {
      throw new ApiError(`Another program is renewing the fm login and holds ${lock}. Try again in a moment.`, {
        retryable: true,
      });
    }
    breakIfStale(lock);
    await sleep(RETRY_MS);
  }
  const release = () => rmSync(lock, { force: true });
  process.once("exit", release);
  try {
    return await work();
  } finally {
    process.off("exit", release);
    release();
  }
}

function take(lock: string): boolean {
  try {
    writeFileSync(lock, "", { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw new ApiError(
      `The fm login needs renewing, but ${lock} cannot be made. Make its directory writable, or set api_key.`,
    );
  }
}

const isStale = (lock: string) =>
  Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > STALE_MS;

/** Under a second lock, or two runs could both see it stale and the slower one remove the faster one's new lock. */
function breakIfStale(lock: string): void {
  const guard = `${lock}.break`;
  if (isStale(guard)) rmSync(guard, { force: true });
  if (!isStale(lock) || !take(guard)) return;
  if (isStale(lock)) rmSync(lock, { force: true });
  rmSync(guard, { force: true });
}
