// The one way to send a change and watch it to its end.
import type { Api, Request } from "./api";
import { ApiError, isGone } from "./api-error";
import { awaitOperation, operationIdOf } from "./operations";
import { awaitReads, type Limit, pollUntil } from "./poll";

export interface WatchedChange<T> {
  /** Ends the sentence "It was still waiting for…". */
  readonly what: string;
  /** The request, or a function that sends it and gives the operation to follow. Left out, the work is under way. */
  readonly send?: Request | (() => Promise<string | null>);
  read(api: Api): Promise<T>;
  /** Whether a read shows that the work has started. Until then, it may still show how earlier work ended. */
  hasBegun?(now: T): boolean;
  isDone(now: T): boolean;
  /** Says why the work has failed. With this, a completed operation is not enough, and reads must show the end. */
  failure?(now: T, hadOperation: boolean): string | false | undefined | Promise<string | undefined>;
}

/** After a lost answer the request is not sent again. Reads show whether it arrived. */
export async function change<T>(api: Api, limit: Limit, work: WatchedChange<T>): Promise<void> {
  const { what, send, hasBegun, isDone, failure } = work;
  // A read that is refused says nothing about the work.
  const read = (asking: Api) =>
    work.read(asking).catch((error: unknown) => {
      throw error instanceof ApiError && error.facts.status ? error.with("", { outcomeUnknown: true }) : error;
    });
  let operationId: string | null = null;
  let lostAnswer: ApiError | undefined;
  try {
    operationId = typeof send === "object" ? operationIdOf(await api.send(send)) : ((await send?.()) ?? null);
    if (operationId) await awaitOperation(api, operationId, limit);
    if (operationId && !failure) return;
  } catch (error) {
    if (!(error instanceof ApiError) || isGone(error) || api.signal.aborted) throw error;
    // An operation may be stuck, cancelled or unreadable although its work is done.
    if (operationId && (await read(api).then(isDone, () => false))) return;
    if (operationId || !error.facts.outcomeUnknown) throw error;
    lostAnswer = error;
  }

  if (lostAnswer || hasBegun) {
    const look = (bounded: Api) => read(bounded).then((now) => (isDone(now) || hasBegun?.(now) ? { now } : undefined));
    const begun = await awaitReads(api, look, limit).catch((error: unknown) => Promise.reject(lostAnswer ?? error));
    if (begun && isDone(begun.now)) return;
    if (!begun && lostAnswer) throw lostAnswer;
  }

  await waitFor(api, limit, what, read, async (now) => {
    if (isDone(now)) return true;
    const reason = await failure?.(now, operationId !== null);
    if (reason) throw new ApiError(reason);
    return false;
  });
}

/** Reads until the test passes. */
export async function waitFor<T>(
  api: Api,
  limit: Limit,
  what: string,
  read: (api: Api) => Promise<T>,
  test: (now: T) => boolean | Promise<boolean>,
): Promise<T> {
  let status: unknown;
  const { now } = await pollUntil(api, limit, {
    describe: () => `It was still waiting for ${what}${status ? `, and the status was ${status}` : ""}.`,
    async look(bounded) {
      const now = await read(bounded);
      status = Object(now).status;
      return (await test(now)) ? { now } : undefined;
    },
  });
  return now;
}
