import type { Api } from "../api/api";
import { ApiError } from "../api/api-error";
import { awaitOperation, operationIdOf, perform } from "../api/operations";
import { briefly, type Limit, pollUntil } from "../api/poll";
import { asSentence, redact } from "../api/redact";
import type { Schema, Values } from "../framework";
import { confirmAbsence, DISPUTED } from "./absence";
import type { Target, Writing } from "./declaration";
import { type AnyFound, isBroken, type ObjectType } from "./object-type";
import { openStore } from "./store";

export const noLongerExists = ({ noun }: ObjectType) =>
  new ApiError(`The ${noun} no longer exists. Plan again to have it made anew.`);

export function failedStatus({ noun, statuses }: ObjectType, found: AnyFound, api: Api): ApiError {
  const reason = redact(statuses?.reason?.(found) ?? "", [...api.connection.secrets(), ...api.secrets]);
  return new ApiError(
    asSentence(`The status of the ${noun} ${found.id} became ${found.status}${reason && `: ${reason}`}`),
  );
}

/** The ways to read, write and wait for one object. */
export function openTarget(
  type: ObjectType,
  known: Values,
  id: string,
  writing: Writing<Schema>,
): Target<Schema, unknown> {
  const { api, limit } = writing;
  const { noun, route, statuses } = type;
  const store = openStore(type, known);
  const find = (asking: Api = api) => store.find(asking, id);

  async function get(asking: Api = api): Promise<AnyFound> {
    const found = (await find(asking)) ?? (await confirmAbsence(type, store, id, asking));
    if (found === DISPUTED) throw new ApiError(`The ${noun} ${id} is listed, but cannot be read.`, { retryable: true });
    if (found === null) throw noLongerExists(type);
    return found;
  }

  function waitFor(what: string, test: (found: AnyFound) => boolean, within: Limit = limit()): Promise<AnyFound> {
    const started = performance.now();
    let last: AnyFound | null = null;
    return pollUntil(api, within, {
      describe: () => `It was still waiting for ${what}${last?.status ? `, and the status was ${last.status}` : ""}.`,
      async look(bounded) {
        // A new object may take a moment to show in reads.
        const mayBeUnseen = last === null && performance.now() - started < briefly().ms;
        last = mayBeUnseen ? await find(bounded) : await get(bounded);
        return last && test(last) ? last : undefined;
      },
    });
  }

  function isReady(found: AnyFound): boolean {
    if (!isBroken(type, found)) return statuses?.ready.includes(found.status ?? "") ?? true;
    throw failedStatus(type, found, api);
  }

  return {
    ...writing,
    id,
    path: store.pathOf(id),
    find,
    get,
    waitFor,
    awaitReady: (within) => waitFor(`the ${noun} to be ${statuses?.ready.join(" or ")}`, isReady, within),
    async write(plain, isDone) {
      const request = { headers: route.headers, ...plain };
      if (isDone && !route.ignoreOperations) {
        return perform(api, request, limit(), async (bounded) => isDone(await get(bounded)));
      }
      const operationId = operationIdOf(await api.send(request));
      if (operationId && !route.ignoreOperations) await awaitOperation(api, operationId, limit());
      if (isDone) await waitFor("the change to show", isDone);
    },
  };
}

/** How a read after a write went: the object once it shows the write, or else the last that was seen of it. */
export type ReadBack =
  { readonly shows: true; readonly found: AnyFound } | { shows: false; found: AnyFound | null | ApiError };

/** Reads until the write shows, since reads may lag behind it. A failure of these reads is returned, not thrown. */
export async function readBack(
  target: Target<Schema, unknown>,
  limit: Limit,
  showsWrite: (found: AnyFound) => boolean,
): Promise<ReadBack> {
  let last: AnyFound | null | undefined;
  const look = async (api: Api) => {
    last = await target.find(api);
    return last && showsWrite(last) ? last : undefined;
  };
  try {
    return { shows: true, found: await pollUntil(target.api, limit, { look, describe: () => "", unannounced: true }) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { shows: false, found: error.facts.timedOut && last !== undefined ? last : error };
  }
}
