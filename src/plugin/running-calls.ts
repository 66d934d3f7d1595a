import { setMaxListeners } from "node:events";
import type { Diagnostics } from "../framework/diagnostics";
import { abandonOnAbort, sleep } from "../runtime/abort";
import { messageOf } from "../runtime/errors";

/** How long a call has to return after an uncaught error has stopped it. */
const ABANDON_AFTER_MS = 4000;

export interface Signals {
  readonly signal: AbortSignal;
  readonly abandoned: AbortSignal;
}

/** The calls in progress, and the two things that stop them: an interrupt and an uncaught error. */
export interface RunningCalls {
  /** `work` reports its own errors. Undefined means that it was abandoned. */
  run<T>(diagnostics: Diagnostics, work: (signals: Signals) => Promise<T>): Promise<T | undefined>;
  /** Stops the calls in progress, and later ones until `resume`. */
  interrupt(): void;
  resume(): void;
  /**
   * Any call in progress might be waiting for the code that threw, so all are stopped and report the error.
   * If there is none, the next call reports it.
   */
  reportUncaught(error: unknown): void;
}

/** Calls that are stopped together. */
function newGroup() {
  const group = {
    stop: new AbortController(),
    abandon: new AbortController(),
    running: 0,
    uncaught: new Set<string>(),
  };
  setMaxListeners(0, group.stop.signal, group.abandon.signal);
  return group;
}

export function trackRunningCalls(): RunningCalls {
  let current = newGroup();
  const unreported = new Set<string>();

  return {
    async run(diagnostics, work) {
      const group = current;
      const abandoned = group.abandon.signal;
      group.running++;
      const working = work({ signal: group.stop.signal, abandoned });
      // An abandoned create or update answers by itself, with the state that it saved. The pause lets it.
      const result = await abandonOnAbort(abandoned, working).catch(() =>
        Promise.race([working, sleep(0).then(() => undefined)]),
      );
      group.running--;
      // An error would taint an object whose create has succeeded.
      const report = result === undefined || diagnostics.failed() ? diagnostics.error : diagnostics.warn;
      for (const message of group.uncaught) report(UNCAUGHT, explain(message, "The calls in progress were stopped. "));
      for (const message of unreported) diagnostics.warn(UNCAUGHT, explain(message));
      unreported.clear();
      return result;
    },
    interrupt: () => current.stop.abort(new Error("Terraform was interrupted.")),
    resume() {
      if (current.stop.signal.aborted) current = newGroup();
    },
    reportUncaught(error) {
      const group = current;
      if (group.running === 0) return void unreported.add(messageOf(error));
      group.uncaught.add(messageOf(error));
      // Later calls go ahead, unless Terraform was interrupted.
      if (!group.stop.signal.aborted) current = newGroup();
      const reason = new Error("It was stopped after an unexpected error in the provider.");
      group.stop.abort(reason);
      setTimeout(() => group.abandon.abort(reason), ABANDON_AFTER_MS).unref();
    },
  };
}

const UNCAUGHT = "Unexpected error in the provider";

const explain = (message: string, effect = "") =>
  `${message}\n\n${effect}Run the command again. If this comes back, report it with the output of TF_LOG=error.`;
