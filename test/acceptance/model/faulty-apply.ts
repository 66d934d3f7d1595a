import { setTimeout as sleep } from "node:timers/promises";
import { lookAlikesOf } from "../../suite/look-alike";
import { TOP_LEVEL } from "./mischief";

/** Signals the process group that the test started, as a terminal or a CI runner does. */
async function signalGroup(tf, { child }, signal) {
  const send = (name) => process.kill(-child.pid, name);
  // Terraform rewrites its state file in place. A kill in the middle of that is no matter for a provider.
  while (signal === "SIGKILL") {
    send("SIGSTOP");
    await sleep(50);
    if (/"check_results"[^}]*}\s*$/.test(tf.stateText())) break;
    send("SIGCONT");
    await sleep(20);
  }
  send(signal);
}

/**
 * Runs an apply and watches its requests. Someone else copies each create that meets a fault, with one difference, and
 * the signal comes once `afterWrites` writes have arrived.
 */
export async function faultyApply({ tf, mock, someoneElse, pick }, args, { signal, afterWrites }) {
  const applying = tf.start("apply", "-auto-approve", "-json", ...args);
  const isRunning = () => applying.child.exitCode === null && applying.child.signalCode === null;
  let [copied, signalled] = [0, false];
  while (isRunning()) {
    const writes = (await mock.requests()).filter(({ method }) => method !== "GET");
    for (const { method, path, body, faults } of writes.slice(copied)) {
      if (faults && method === "POST" && TOP_LEVEL.test(path))
        await someoneElse({ path, body: pick(lookAlikesOf(body)) });
    }
    copied = writes.length;
    if (signal && !signalled && writes.length >= afterWrites && isRunning()) {
      signalled = true;
      // The apply may end by itself at any moment.
      await signalGroup(tf, applying, signal).catch((error) => error.code === "ESRCH" || Promise.reject(error));
    }
    await sleep(100);
  }
  return { ...(await applying.done), signalled };
}
