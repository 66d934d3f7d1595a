// A failed update or delete leaves the object ready, and only its failure reason tells.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, isGone } from "../../api/api-error";
import { change } from "../../api/change";
import { listAll } from "../../api/paging";
import { asSentence, excerpt } from "../../api/redact";
import { text } from "../../api/shapes";
import { type Deletion, isRefusal } from "../../engine";
import { type BrokerObject, type Common, failureOf, type Progress } from "./objects";

const isBusy = ({ status }: BrokerObject) => status === "pending" || status === "deleting";
const versionOf = (found: BrokerObject | null) => JSON.stringify([found?.shown, found?.extra]);

/** How to tell that a change to this object has begun, and that it has failed. Null stands for one that is gone. */
export const progressFrom = (before: BrokerObject | null) => ({
  hasBegun: (now: BrokerObject | null) => versionOf(now) !== versionOf(before),
  failure(now: BrokerObject | null) {
    const reason = now?.shown.failure_reason;
    if (!now || !reason || isBusy(now)) return undefined;
    const effect = reason === "OUTCOME_UNKNOWN" ? "The broker may have made it all the same." : "Nothing changed.";
    return `${asSentence(`The change failed: ${excerpt(failureOf(now))}`)} ${effect} Apply again.`;
  },
});

const Permission = v.object({ user: text, vhost: text });

async function withBlockers(error: ApiError, api: Api, objectPath: string): Promise<ApiError> {
  const route = { path: `${objectPath}/permissions`, key: "permissions", item: Permission };
  const blockers = await listAll(api, route).catch(() => []);
  const lines = blockers.map(({ user, vhost }) => `\n  user ${user} on vhost ${vhost}`);
  return error.with(`\n\nDelete the permissions that name it first.${lines.join("")}`);
}

export async function deleteObject({ api, path, limit, find, remove }: Deletion<Common, Progress>): Promise<void> {
  const before = await find().catch(() => null);
  const send = () => api.send({ method: "DELETE", path }).then(() => null);
  try {
    await change(api, limit(), {
      ...progressFrom(before),
      what: "the broker to delete it",
      send,
      read: find,
      isDone: (now) => !now,
    });
  } catch (error) {
    // The usual delete finds out whether it is really gone.
    if (isGone(error)) return remove();
    const isInUse = error instanceof ApiError && isRefusal(error, { code: "OBJECT_IN_USE" });
    throw isInUse ? await withBlockers(error, api, path) : error;
  }
}
