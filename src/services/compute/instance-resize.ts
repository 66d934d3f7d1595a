import { factsOf } from "../../api/api-error";
import { operationIdOf } from "../../api/operations";
import type { ApiObject, Update } from "../../engine";
import type { Attributes, Networks } from "./instance-attributes";

const RESIZE_LIMIT = "45m";

/** One call does it all: the platform stops a running instance, migrates it and starts it again. */
export async function resize(update: Update<Attributes, Networks>): Promise<void> {
  const { api, input, path, limit } = update;
  const flavorId = input.flavor_id;
  const isDone = ({ shown, status }: ApiObject<Attributes, Networks>) =>
    shown.flavor_id === flavorId && !status?.includes("RESIZE");
  const before = await update.get();
  // This may be our own first try, whose answer was lost, or somebody else's resize. The flavor will tell.
  function joinRunningResize(error: unknown): string {
    const { code, operationId } = factsOf(error);
    if (code === "RESIZE_IN_PROGRESS" && operationId) return operationId;
    throw error;
  }
  const request = { method: "POST", path: `${path}/resize`, body: { flavorId }, repeatable: true } as const;
  const resizing = {
    what: `the flavor ${flavorId}`,
    send: () => api.send(request).then(operationIdOf, joinRunningResize),
    hasBegun: isDone,
    isDone,
    failure: (_: unknown, hadOperation: boolean) =>
      hadOperation && `A resize ended, but not at ${flavorId}. It may have been somebody else's; apply again.`,
  };
  if (!isDone(before)) await update.change(resizing, limit(RESIZE_LIMIT));
  const after = await update.get();
  update.save({ status: after.status, flavor_name: after.shown.flavor_name });
  if (before.status === "ACTIVE" && after.status !== "ACTIVE") {
    update.warn(
      "The instance did not come back after its resize",
      `"${after.name}" now has the flavor ${flavorId}, but its status is ${after.status}. Look at its console, then start it.`,
      "flavor_id",
    );
  }
}
