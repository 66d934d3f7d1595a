import * as v from "valibot";
import type { Api, Reply } from "./api";
import { ApiError, factsOf, isGone } from "./api-error";
import { path } from "./endpoint";
import { type Limit, pollUntil } from "./poll";
import { asSentence, redact } from "./redact";
import { text, textOrNull } from "./shapes";

const Accepted = v.object({ operationId: textOrNull });
const Operation = v.object({
  status: text,
  resourceId: textOrNull,
  error: textOrNull,
  errorCode: textOrNull,
  createdAt: textOrNull,
  result: v.optional(v.unknown()),
});
export type Operation = v.InferOutput<typeof Operation>;

/** An operation may not be readable the moment it is accepted. */
const UNKNOWN_OPERATION_MS = 5000;

export const hasEnded = ({ status }: Operation) => ["completed", "failed", "cancelled"].includes(status);

/** Null if the reply is final, or is a 202 that names no operation. Then only the object shows how the work goes. */
export const operationIdOf = (reply: Reply): string | null =>
  reply.status === 202 && !reply.isEmpty ? reply.parse(Accepted).operationId : null;

/** Null if the platform does not know the operation, or no longer does. */
export function findOperation(api: Api, id: string): Promise<Operation | null> {
  return api.get(path`/operations/${id}`, Operation).catch((error: unknown) => {
    const { status, code } = factsOf(error);
    if (isGone(error) || (status === 404 && code === "NOT_FOUND")) return null;
    throw error;
  });
}

/** Returns the operation once it has ended, however it ended. Whatever is thrown leaves the outcome unknown. */
export function awaitEnd(api: Api, id: string, limit: Limit): Promise<Operation> {
  let last: Operation | null = null;
  let knownAt = performance.now();
  return pollUntil(api, limit, {
    describe: () => `Operation ${id} was ${last ? `still ${last.status}` : "not seen to end"}.`,
    async look(bounded) {
      last = await findOperation(bounded, id);
      if (last) knownAt = performance.now();
      if (performance.now() - knownAt > UNKNOWN_OPERATION_MS) {
        throw new ApiError(`The platform does not know operation ${id}, which it had accepted.`);
      }
      return last && hasEnded(last) ? last : undefined;
    },
  }).catch((error: unknown) => {
    throw error instanceof ApiError ? error.with("", { outcomeUnknown: true }) : error;
  });
}

/** For an operation that ended and did not complete. A failure changed nothing; after a cancellation, nobody knows. */
export function operationError(api: Api, { status, error, errorCode }: Operation): ApiError {
  const said = redact([errorCode, error].filter(Boolean).join(": "), [...api.connection.secrets(), ...api.secrets]);
  return new ApiError(
    asSentence(`The operation ${status === "failed" ? "failed" : "was cancelled"}${said && `: ${said}`}`),
    {
      code: errorCode ?? undefined,
      outcomeUnknown: status !== "failed",
    },
  );
}

export async function awaitOperation(api: Api, id: string, limit: Limit): Promise<void> {
  const operation = await awaitEnd(api, id, limit);
  if (operation.status !== "completed") throw operationError(api, operation);
}
