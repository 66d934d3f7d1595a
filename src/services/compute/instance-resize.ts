import { ApiError, factsOf } from "../../api/api-error";
import { awaitEnd, operationError, operationIdOf } from "../../api/operations";
import { briefly } from "../../api/poll";
import type { Found, Update } from "../../engine";
import type { Attributes, Networks } from "./instance-attributes";

const RESIZE_LIMIT = "45m";

/** One call does it all: the platform stops a running instance, migrates it and starts it again. */
export async function resize(update: Update<Attributes, Networks>): Promise<void> {
  const { api, input, path, limit } = update;
  const flavorId = input.flavor_id;
  const isDone = ({ shown, status }: Found<Attributes, Networks>) =>
    shown.flavor_id === flavorId && !status?.includes("RESIZE");
  const before = await update.get();
  const after = isDone(before) ? before : await migrate();
  update.save({ status: after.status, flavor_name: after.shown.flavor_name });
  if (before.status === "ACTIVE" && after.status !== "ACTIVE") {
    update.warn(
      "The instance did not come back after its resize",
      `"${after.name}" now has the flavor ${flavorId}, but its status is ${after.status}. Look at its console, then start it.`,
      "flavor_id",
    );
  }

  async function migrate() {
    let operationId: string | null | undefined;
    let doubt: unknown;
    try {
      operationId = operationIdOf(
        await api.send({ method: "POST", path: `${path}/resize`, body: { flavorId }, repeatable: true }),
      );
      if (!operationId) return await update.waitFor(`the flavor ${flavorId}`, isDone, limit(RESIZE_LIMIT));
    } catch (error) {
      const facts = factsOf(error);
      // This may be our own first try, whose answer was lost, or somebody else's resize. The flavor will tell.
      if (facts.code === "RESIZE_IN_PROGRESS") operationId = facts.operationId;
      if (facts.timedOut || (!operationId && !facts.outcomeUnknown)) throw error;
      doubt = error;
    }
    if (operationId) {
      const operation = await awaitEnd(api, operationId, limit(RESIZE_LIMIT));
      if (operation.status === "failed") throw operationError(api, operation);
      doubt =
        operation.status === "completed"
          ? new ApiError(`A resize ended, but not at ${flavorId}. It may have been somebody else's; apply again.`)
          : operationError(api, operation);
    }
    return update.waitFor(`the flavor ${flavorId}`, isDone, briefly(limit())).catch((error: unknown) => {
      throw factsOf(error).timedOut ? doubt : error;
    });
  }
}
