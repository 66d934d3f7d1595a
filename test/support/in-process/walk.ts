import { Halt } from "./provider-process";

/**
 * Runs steps of the form `{ key, after, run }`, each once those that it comes after have succeeded, and at most
 * `command.parallelism` at a time. Keys in `after` that name no step are ignored.
 */
export async function walk(command, steps) {
  const keys = new Set(steps.map(({ key }) => key));
  const waiting = new Set(steps);
  const succeeded = new Set();
  const running = new Set();
  const thrown = [];
  const isReady = ({ after }) => after.every((key) => succeeded.has(key) || !keys.has(key));

  do {
    for (const step of waiting) {
      if (running.size >= command.parallelism || command.interrupted || command.killed) break;
      if (!isReady(step)) continue;
      waiting.delete(step);
      const work = step
        .run()
        .then(
          () => succeeded.add(step.key),
          (error) => thrown.push(error),
        )
        .finally(() => running.delete(work));
      running.add(work);
    }
  } while (running.size > 0 && (await Promise.race(running)));

  const unexpected = thrown.find((error) => !(error instanceof Halt));
  if (unexpected) throw unexpected;
  if (thrown.length > 0 || command.interrupted || command.killed) throw new Halt();
  if (waiting.size > 0) throw new Error(`Cycle: ${[...waiting].map(({ key }) => key).join(", ")}`);
}
