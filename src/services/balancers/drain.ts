import { type PlatformProvider, parseDuration, textIn } from "../../engine";
import { type AnyResource, Failure, type ResourceContext, type Schema, type Values } from "../../framework";
import { sleep } from "../../runtime/abort";

/** Sets a member's weight to 0, and waits. The wait holds no lock, so the members of one balancer drain side by side. */
export async function drain(
  member: AnyResource<PlatformProvider>,
  prior: Values,
  context: ResourceContext<Schema, PlatformProvider>,
): Promise<void> {
  const ms = parseDuration(textIn(prior, "drain") ?? "0");
  if (!ms) return;
  const quiet = { ...context, warn() {} };
  const now = await member.read(prior, { ...quiet, importing: false });
  if (!now) return;
  // A member that has the weight 0 may have got it a moment ago, so the wait is the same.
  if (now.weight !== 0) {
    const input = { ...prior, weight: 0 };
    const unsaved = { planned: input, save() {}, discard() {}, unset() {} };
    const change = { input, prior, changed: (name: string) => name === "weight" };
    await member.update?.(change, { ...quiet, ...unsaved }).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      throw new Failure(
        `Cannot drain pool member "${String(prior.address)}"`,
        `${error.detail}\n\nIt was not deleted. To delete it without draining, first apply it with no drain.`,
      );
    });
  }
  context.log("info", `Draining ${String(prior.address)} for ${String(prior.drain)}`);
  await sleep(ms, context.signal).catch(() => {
    throw new Failure(
      `The pool member "${String(prior.address)}" was not deleted`,
      `Terraform was interrupted while it drained. It stays in state with the weight 0. Apply again to delete it, or set weight = ${Number(prior.weight) || 1} to give it traffic again.`,
    );
  });
}
