// The platform's run that adds the tenant's default tags to the objects that exist already.

import * as v from "valibot";
import { ApiError, factsOf } from "../../api/api-error";
import { awaitEnd, operationError, operationIdOf } from "../../api/operations";
import { excerpt } from "../../api/redact";
import { many, numberOrZero, textOrEmpty } from "../../api/shapes";
import { isRefusal, type Writing } from "../../engine";
import { messageOf } from "../../runtime/errors";

type Run = Pick<Writing<unknown>, "api" | "limit"> & { path: string; warn: Warn };
type Warn = (summary: string, detail: string) => void;

const MOST_NAMED = 10;
const BUSY = { status: 409, code: "APPLY_IN_PROGRESS" };

const Result = v.object({
  summary: v.object({ failed: numberOrZero }),
  failures: many(v.object({ resourceType: textOrEmpty, resourceId: textOrEmpty, message: textOrEmpty })),
});

/** A run that is under way may have read the old set, so ours follows it. */
async function start({ api, path, limit }: Run): Promise<string | null> {
  const post = async () => operationIdOf(await api.send({ method: "POST", path: `${path}/apply` }));
  return post().catch(async (error: unknown) => {
    const { operationId } = factsOf(error);
    if (!isRefusal(error, BUSY) || !operationId) throw error;
    await awaitEnd(api, operationId, limit());
    return post().catch((again: unknown) => {
      // Yet another run has begun, and that one has most likely read the new set.
      throw again instanceof ApiError && isRefusal(again, BUSY) ? again.with("", { outcomeUnknown: true }) : again;
    });
  });
}

export async function applyToExisting(run: Run): Promise<void> {
  const { api, warn } = run;
  const operationId = await start(run);
  const operation = operationId ? await awaitEnd(api, operationId, run.limit()) : undefined;
  if (operation && operation.status !== "completed") throw operationError(api, operation);
  const result = v.safeParse(Result, operation?.result);
  if (!result.success) throw new ApiError("The platform did not say how the run went.", { outcomeUnknown: true });

  const { summary, failures } = result.output;
  const failed = Math.max(summary.failed, failures.length);
  if (failed === 0) return;
  const lines = failures
    .slice(0, MOST_NAMED)
    .map((one) => `  ${one.resourceType} ${one.resourceId}: ${excerpt(one.message)}`);
  if (failed > lines.length) lines.push(`  and ${failed - lines.length} more`);
  warn(
    `The default tags did not reach ${failed} of the objects that exist`,
    `Tag these yourself, or leave it to the next change of tags:\n${lines.join("\n")}`,
  );
}

/** Whether the run may have worked, or may still. A 500 is the platform's own word that it did not. */
export function isUnconfirmed(error: unknown): boolean {
  const { status = 0, outcomeUnknown } = factsOf(error);
  return [502, 503, 504].includes(status) || (outcomeUnknown === true && status !== 500);
}

export const warnOfRun = (error: unknown, warn: Warn) =>
  warn(
    "The default tags may not have reached the objects that exist",
    `${messageOf(error)}\n\nThe tags are saved, and new objects get them. The next change of tags tries the others again.`,
  );
