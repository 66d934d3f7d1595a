/** A second, and a little more because requests do not all take the same time to arrive. */
const WINDOW_MS = 1030;
/** The most seconds' worth of answers that it takes for the pace to double. */
const SLOWEST_DOUBLING = 10;

/** A request that has been let through. */
export interface Turn {
  /** The server answered with anything but its rate limit. */
  accepted(): void;
  /** The server answered with its rate limit, and nothing may be sent for this long. */
  refused(pauseMs: number): void;
}

interface Waiter {
  readonly firstTriedAt: number;
  /** The end of its own pause after a 429. */
  readonly notBefore: number;
  start(turn: Turn): void;
}

/**
 * Holds requests to the rate that the server allows. The API does not say what that is, so there is no limit until the
 * first 429. From then on, each second has as many requests as the server took in the second before its last 429.
 * That number grows with each answer, since the limit may have been lifted, or shared with another run.
 */
export function createPacer() {
  /** The requests of the latest window that were not refused, oldest first. */
  const recent = new Set<{ readonly at: number }>();
  const queue: Waiter[] = [];
  let timer: NodeJS.Timeout | undefined;
  let resumeAt = 0;
  let refusedAt = -Infinity;
  let lastKnownRate = Infinity;
  let acceptedSince = 0;
  /** How many times in a row the limit has been met again. One 429 proves little, so the pace then recovers quickly. */
  let confirmations = 0;
  let heldBeforeMs = 0;
  let heldSince: number | undefined;
  const heldMs = () => heldBeforeMs + (heldSince === undefined ? 0 : performance.now() - heldSince);

  // As in TCP's CUBIC, it stays near the last known rate for a while, and then rises ever faster.
  function growth(): number {
    const doublesAfter = lastKnownRate * Math.min(1 + 3 * confirmations, SLOWEST_DOUBLING);
    return 1 + (acceptedSince / doublesAfter) ** 3;
  }

  function takeTurn(at: number): Turn {
    for (const sent of recent) {
      if (sent.at > at - WINDOW_MS) break;
      recent.delete(sent);
    }
    const sent = { at };
    recent.add(sent);
    return {
      accepted() {
        if (at > refusedAt) acceptedSince++;
        if (queue.length > 0) release();
      },
      refused(pauseMs) {
        // Requests that were under way together meet the limit once.
        if (at > refusedAt) {
          const isNear = lastKnownRate < Infinity && acceptedSince < 3 * SLOWEST_DOUBLING * lastKnownRate;
          confirmations = isNear ? confirmations + 1 : 0;
          acceptedSince = 0;
          refusedAt = performance.now();
        }
        recent.delete(sent);
        lastKnownRate = Math.max(recent.size, 1);
        resumeAt = Math.max(resumeAt, performance.now() + pauseMs);
      },
    };
  }

  function nextTurnAt(): number {
    const allowed = Math.floor(lastKnownRate * growth());
    const mustExpire = recent.size < allowed ? undefined : [...recent].at(-allowed);
    return Math.max(resumeAt, mustExpire ? mustExpire.at + WINDOW_MS : 0);
  }

  /** Starts those whose turn has come, and sets the timer for the next. */
  function release(): void {
    clearTimeout(timer);
    const now = performance.now();
    for (const waiter of queue.filter(({ notBefore }) => notBefore <= now)) {
      if (nextTurnAt() > now) break;
      queue.splice(queue.indexOf(waiter), 1);
      waiter.start(takeTurn(now));
    }
    heldBeforeMs += now - (heldSince ?? now);
    heldSince = queue.length > 0 ? now : undefined;
    if (queue.length === 0) return;
    const firstReadyAt = Math.min(...queue.map(({ notBefore }) => notBefore));
    timer = setTimeout(release, Math.max(nextTurnAt(), firstReadyAt) - now);
  }

  /** Waits until a request may be sent. The oldest goes first, so that none is refused again and again. */
  function waitForTurn(firstTriedAt: number, ownPauseMs: number, signal: AbortSignal): Promise<Turn> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = () => {
        queue.splice(queue.indexOf(waiter), 1);
        release();
        reject(signal.reason);
      };
      const waiter: Waiter = {
        firstTriedAt,
        notBefore: performance.now() + ownPauseMs,
        start(turn) {
          signal.removeEventListener("abort", leave);
          resolve(turn);
        },
      };
      signal.addEventListener("abort", leave);
      queue.splice(queue.findLastIndex((other) => other.firstTriedAt <= firstTriedAt) + 1, 0, waiter);
      release();
    });
  }

  return { waitForTurn, heldMs };
}
