import { sleep, waitAtMost } from "../../runtime/abort";
import { messageOf } from "../../runtime/errors";
import { ConnectError, CutShortError, ExitError } from "../errors";
import type { Host } from "../host";
import { capture } from "./execute";
import { SHUTDOWN_STATUSES } from "./reboot-progress";

const READ_BOOT_ID = [
  "PATH=$PATH:/sbin:/usr/sbin",
  "{ cat /proc/sys/kernel/random/boot_id || sysctl -n kern.bootsessionuuid || sysctl -n kern.boottime; } 2>/dev/null",
  ":",
];
const POLL_MS = 1_000;

/** A text that is different after each boot. */
export async function bootId(host: Host): Promise<string> {
  const id = (await capture(host, READ_BOOT_ID)).trim();
  if (!id) throw new Error(`${host.address} has no boot ID, so a reboot cannot be seen. Leave out expect_reboot.`);
  return id;
}

/** Whether a run ended in one of the ways in which a reboot ends it. */
export const looksLikeShutdown = (error: unknown): boolean =>
  error instanceof CutShortError || (error instanceof ExitError && SHUTDOWN_STATUSES.includes(error.status));

/** Waits, for as long as for a first boot, until the host answers with another boot ID. Returns that one. */
export async function awaitReboot(host: Host, before: string): Promise<string> {
  const { signal, timeoutMs } = host.options;
  const deadline = Date.now() + timeoutMs;
  let last = "It does not answer.";
  while (Date.now() < deadline) {
    try {
      const id = await waitAtMost<string | undefined>(deadline - Date.now(), bootId(host), () => undefined, signal);
      if (id && id !== before) return id;
      if (id) last = "When it last answered, it had not rebooted.";
    } catch (error) {
      // On its way down and up, a host may refuse a login or drop a session.
      if (signal.aborted || (error instanceof ConnectError && error.failure === "host-key")) throw error;
      last = messageOf(error);
    }
    await sleep(Math.max(0, Math.min(POLL_MS, deadline - Date.now())), signal);
  }
  throw new Error(
    `${host.address} was not back with a new boot ID after ${timeoutMs / 1000} s. ${last}\n\n` +
      "With expect_reboot, the commands must reboot the host. If it needs longer, raise timeout in the ssh block.",
  );
}
