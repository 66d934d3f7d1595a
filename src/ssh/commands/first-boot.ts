import { abandonOnAbort, sleep } from "../../runtime/abort";
import type { Connection } from "../connection";
import { ConnectError, CutShortError, ExitError } from "../errors";
import type { Host } from "../host";
import { tail } from "../tail";
import { execute } from "./execute";

const NOT_INSTALLED = 127;
/** Since version 23.4, cloud-init ends with this if it finished, but with errors that it could recover from. */
const DEGRADED = 2;
/** A shell's status above this means a signal, as when the machine shuts down. */
const SIGNALLED = 128;

const waits = new WeakMap<Connection, Promise<unknown>>();

/**
 * Waits until cloud-init has finished, also across a reboot, and throws its report if it failed. Resolves to its
 * report if it had lesser problems. Callers on one connection share one wait, and only the first gets that report.
 */
export async function waitForCloudInit(host: Host): Promise<string | undefined> {
  const { connection, options } = host;
  for (let earlier = waits.get(connection); earlier; earlier = waits.get(connection)) {
    const succeeded = earlier.then(
      () => true,
      () => false,
    );
    if (await abandonOnAbort(options.signal, succeeded)) return undefined;
    if (waits.get(connection) === earlier) break;
  }
  const wait = askUntilAnswered(host);
  waits.set(connection, wait);
  return wait;
}

async function askUntilAnswered(host: Host): Promise<string | undefined> {
  const lines = [
    "PATH=$PATH:/usr/local/bin",
    `command -v cloud-init >/dev/null || exit ${NOT_INSTALLED}`,
    "cloud-init status --wait --long 2>&1",
  ];
  for (;;) {
    const output = tail(8_192);
    try {
      await execute(host, { lines, sudo: false, stdout: output.push });
      return undefined;
    } catch (error) {
      if (error instanceof ExitError && error.status <= SIGNALLED) return judge(error.status, output.text());
      const dropped = error instanceof ConnectError && error.failure === "dropped";
      if (!(dropped || error instanceof CutShortError || error instanceof ExitError)) throw error;
      await sleep(1_000, host.options.signal);
    }
  }
}

function judge(status: number, output: string): string {
  if (status === NOT_INSTALLED) throw new Error("The host has no cloud-init. Set wait_for_cloud_init = false for it.");
  // While it waits, cloud-init prints dots.
  const report = `${output.replace(/^[.\s]+/, "").trimEnd()}\n\nSee /var/log/cloud-init-output.log on the host.`;
  if (status === DEGRADED) return report;
  throw new Error(`cloud-init reports that the boot failed:\n\n${report}`);
}
