import { waitAtMost } from "../runtime/abort";
import { messageOf } from "../runtime/errors";
import { log } from "./log";
import { watchParent } from "./parent-process";
import type { Session } from "./session";

/** Terraform kills a plugin two seconds after asking it to end. */
const CLOSING_LIMIT_MS = 1500;
/** After SIGTERM, the calls that use a credential or a tunnel get this long to answer before it is closed. */
const CLOSING_DELAY_MS = 1000;
const ORPHAN_CHECK_MS = 250;

/** Stops the calls in progress, closes the ephemeral resources that are open, and ends the process. */
export async function shutDown<P>(session: Session<P>, status: number): Promise<never> {
  session.stop();
  await waitAtMost(CLOSING_LIMIT_MS, session.ephemerals.closeAll(), () =>
    log("error", "An ephemeral resource was not closed in time."),
  );
  process.exit(status);
}

/** The calls in progress hold state that Terraform does not have yet, so an uncaught error must not end the process. */
export function surviveUncaughtErrors<P>(session: Session<P>): void {
  process.on("uncaughtException", (error: unknown) => {
    log("error", `Unexpected error: ${(error instanceof Error && error.stack) || messageOf(error)}`);
    session.reportUncaught(error);
  });
  // Once Terraform is gone, writing to the log fails, and reporting that would write to the log.
  process.stderr.on("error", () => {});
}

/** Terminals and CI runners signal the whole process group. The plugin outlives that, and ends when Terraform does. */
export function liveAsLongAsTerraform<P>(session: Session<P>): void {
  // Terraform follows Ctrl-C with StopProvider, and waits for our partial state.
  process.on("SIGINT", () => {});
  // A hang-up ends Terraform, which is noticed below. Under nohup it does not, and the run should go on.
  process.on("SIGHUP", () => {});
  // This may have reached the plugin alone, and SIGKILL often follows it.
  process.on("SIGTERM", () => {
    session.stop();
    setTimeout(session.ephemerals.closeAll, CLOSING_DELAY_MS);
  });

  const hasParentEnded = watchParent();
  const orphanCheck = setInterval(() => {
    if (!hasParentEnded()) return;
    clearInterval(orphanCheck);
    shutDown(session, 1);
  }, ORPHAN_CHECK_MS).unref();
  // If Terraform ended before its ID was read, the handshake cannot be written.
  process.stdout.on("error", () => shutDown(session, 1));
}
