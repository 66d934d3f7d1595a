import { idKey } from "../../api/ids";
import type { Schema } from "../../framework";
import { sleep } from "../../runtime/abort";
import type { Checked, EntityDeclaration } from "../declare/declaration";
import { beginAttempt } from "../tracking/attempt";
import { refuseExisting } from "../tracking/claim";
import { CLOCK_TOLERANCE_MS, type Create } from "../tracking/evidence";
import { pendingCreate } from "../tracking/pending";
import { whatEntityCreateMade } from "../tracking/resume";
import { sendCreate } from "../tracking/send";
import { trackerFor } from "../tracking/tracker";
import type { Made, Prepare } from "../write/create";
import { withLock } from "../write/locks";
import { objectResource } from "./object-resource";

/** A type whose objects get their IDs from the platform. */
export const entity = <S extends Schema, X = undefined, P extends string = never>(
  declaration: EntityDeclaration<NoInfer<S>, X, P> & Checked<S, P>,
) => objectResource<S, X>(declaration, { make: trackCreate, whatItMade: whatEntityCreateMade });

/** Sends a create once, and finds out what it made. */
function trackCreate(create: Create, prepare: Prepare): Promise<Made> {
  const { type, wanted, context } = create;
  if (!type.uniqueBy) return prepareAndSend(create, prepare);
  // Twins go one after the other, so that the second finds the first one's object.
  const values = type.uniqueBy.map((name) => idKey(String(wanted[name])));
  return withLock(`${type.noun} ${values.join(" ")}`, context, () => prepareAndSend(create, prepare));
}

async function prepareAndSend(create: Create, prepare: Prepare): Promise<Made> {
  const { type, wanted, context } = create;
  const { api } = context;
  const tracker = trackerFor(type, wanted, context);
  const snapshot = await tracker.snapshot(api, type.uniqueBy !== undefined);
  const request = await prepare(null);
  if (!request) throw new Error(`A ${type.noun} has no key, so its create cannot take one over.`);

  let notBefore = api.connection.serverTime() - CLOCK_TOLERANCE_MS;
  if (type.uniqueBy) await refuseExisting(create, tracker, snapshot);
  if (type.uniqueBy && !snapshot) {
    // Only timestamps can then tell a new object from an older one. Wait, because they have one-second precision.
    notBefore = api.connection.serverTime() + 1000;
    await sleep(CLOCK_TOLERANCE_MS, api.signal).catch(() => {});
  }

  const attempt = beginAttempt(create, tracker, snapshot, notBefore);
  try {
    return await sendCreate(attempt, request);
  } catch (error) {
    context.privateState.set(pendingCreate, { notBefore, foreign: [...attempt.foreign] });
    throw error;
  } finally {
    attempt.leaveOpen();
  }
}
