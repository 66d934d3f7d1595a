import { ApiError, factsOf } from "../../api/api-error";
import { awaitEnd, operationError, operationIdOf } from "../../api/operations";
import type { Writing } from "../../engine/object-type";
import type { Attributes } from "./instance-attributes";
import { type Instance, instances } from "./instances";

const RESIZE_LIMIT = "45m";

/** One call does it all: the platform stops a running instance, migrates it and starts it again. */
export async function resize(
  id: string,
  flavorId: string,
  { api, limit, warn }: Writing<Attributes>,
): Promise<Instance> {
  const look = () => api.get(instances.pathOf(id), instances.item);
  const before = await look();
  if (before.flavorId === flavorId && !before.status?.includes("RESIZE")) return before;

  const request = {
    method: "POST",
    path: `${instances.pathOf(id)}/resize`,
    body: { flavorId },
    repeatable: true,
  } as const;
  let operationId: string | null | undefined;
  let doubt: unknown = new ApiError("The platform did not answer the resize with an operation.");
  try {
    operationId = operationIdOf(await api.send(request));
  } catch (error) {
    const facts = factsOf(error);
    // This may be our own first try, whose answer was lost, or somebody else's resize. The flavor will tell.
    if (facts.code === "RESIZE_IN_PROGRESS") operationId = facts.operationId;
    if (!operationId && !facts.outcomeUnknown) throw error;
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

  const after = await look();
  if (after.flavorId !== flavorId) throw doubt;
  if (before.status === "ACTIVE" && after.status !== "ACTIVE") {
    warn(
      "The instance did not come back after its resize",
      `"${after.name}" now has the flavor ${flavorId}, but its status is ${after.status}. Look at its console, then start it.`,
      "flavor_id",
    );
  }
  return after;
}
