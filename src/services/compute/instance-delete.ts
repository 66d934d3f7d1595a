import { factsOf, isGone } from "../../api/api-error";
import { findOperation, hasEnded, operationError, operationIdOf } from "../../api/operations";
import { pollUntil } from "../../api/poll";
import type { Writing } from "../../engine/object-type";
import { instances } from "./instances";

/** Only the instance's own 404 ends the wait. The operation, if the answer names one, just reports a failure early. */
export async function deleteInstance(
  id: string,
  { api, limit }: Pick<Writing<unknown>, "api" | "limit">,
): Promise<void> {
  let operationId: string | null = null;
  let accepted = false;
  try {
    const reply = await api.send({ method: "DELETE", path: instances.pathOf(id) });
    accepted = true;
    operationId = operationIdOf(reply);
  } catch (error) {
    if (isGone(error)) return;
    const { status, outcomeUnknown } = factsOf(error);
    // A conflict after a lost answer is most likely with our own first try.
    if (!accepted && !(status === 409 && outcomeUnknown)) throw error;
  }

  let status: string | null = null;
  await pollUntil(api, limit(), {
    resourceType: () => "instance",
    describe: () => `The instance was still there${status ? `, with the status ${status}` : ""}. It stays in state.`,
    async look(bounded) {
      const operation = operationId === null ? null : await findOperation(bounded, operationId);
      const instance = await instances.find(bounded, id);
      if (!instance) return true;
      status = instance.status;
      if (!operation || !hasEnded(operation) || operation.status === "completed") return undefined;
      throw operationError(api, operation).with("", { outcomeUnknown: false });
    },
  });
}
