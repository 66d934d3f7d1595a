import { setImmediate as nextTurn, setTimeout as realTimeout } from "node:timers";
import { vi } from "vitest";

const START = Date.UTC(2026, 10, 1);
/** Longer than any wait of any type, so a command that takes this long hangs. */
const HANG_MS = 48 * 3_600_000;
// Taken now, because the fake clock also replaces what node:timers exports.
const [immediate, timeout] = [nextTurn, realTimeout];

let imports = 0;
/** vitest.config.mts passes each `import()` in src/ through this, since loading a module takes real time. */
globalThis.holdClockFor = (loading) => {
  imports++;
  return loading.finally(() => imports--);
};
const isBusy = () => imports > 0 || process.getActiveResourcesInfo().some((name) => /^(FS|Close)Req/.test(name));

/** Virtual time: whenever all work waits for a timer, the clock jumps to that timer. */
export function startClock() {
  vi.useFakeTimers({
    now: START,
    toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance"],
  });
  // Node waits at least 1 ms. Without that, a loop that sleeps off its last fraction of one would never end.
  const fakeTimeout = globalThis.setTimeout;
  globalThis.setTimeout = Object.assign(
    (callback, ms = 1, ...rest) => fakeTimeout(callback, Math.max(ms, 1), ...rest),
    fakeTimeout,
  );
  const waiters = new Set();
  let running = false;

  function abandon(reason) {
    for (const { reject } of waiters) reject(new Error(reason));
    waiters.clear();
  }

  async function run() {
    running = true;
    for (let idleTurns = 0; waiters.size > 0; ) {
      await new Promise((resolve) => immediate(resolve));
      if (waiters.size === 0) break;
      const busy = isBusy();
      if (busy || vi.getTimerCount() === 0) {
        await new Promise((resolve) => timeout(resolve, 1));
        if (!busy && ++idleTurns > 5000) abandon("The work hangs: it waits, and no timer is set.");
        continue;
      }
      idleTurns = 0;
      vi.advanceTimersToNextTimer();
      const [oldest] = waiters;
      if (Date.now() - oldest.since > HANG_MS) abandon("The work hangs: it has run for two days of virtual time.");
    }
    running = false;
  }

  /** Lets time pass until `work` has ended. */
  const during = (work) =>
    new Promise((resolve, reject) => {
      const waiter = { reject, since: Date.now() };
      waiters.add(waiter);
      work.then(resolve, reject).finally(() => waiters.delete(waiter));
      if (!running) run().catch((error) => abandon(String(error)));
    });

  return {
    during,
    sleep: (ms) => during(new Promise((resolve) => setTimeout(resolve, ms))),
    stop() {
      waiters.clear();
      vi.useRealTimers();
    },
  };
}
