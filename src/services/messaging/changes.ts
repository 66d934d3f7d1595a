// A failed update or delete leaves the object ready, and only its failure reason tells.
import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, factsOf, isGone } from "../../api/api-error";
import { listAll } from "../../api/paging";
import { briefly, pollUntil } from "../../api/poll";
import { asSentence, redact } from "../../api/redact";
import { text } from "../../api/shapes";
import { type Deletion, isRefusal, type Target } from "../../engine";
import { type BrokerObject, type Common, failureOf, objectRoute, type Progress } from "./objects";

type Watched<F> = Pick<Target<Common, Progress>, "api" | "limit"> & { find(api?: Api): Promise<F | null> };

const isBusy = ({ status }: BrokerObject) => status === "pending" || status === "deleting";
const versionOf = (found: BrokerObject) => JSON.stringify([found.shown, found.extra]);

/** The object once it is done or has failed, or null once it is gone. */
export function awaitOutcome<F extends BrokerObject>(
  { api, limit, find }: Watched<F>,
  before: F | null,
  isDone: (found: F) => boolean,
): Promise<F | null> {
  const started = performance.now();
  let hasMoved = false;
  let status: string | null = null;
  return pollUntil(api, limit(), {
    describe: () => `The broker had not made the change${status ? `, and the status was ${status}` : ""}.`,
    async look(bounded) {
      // One "not found" is a doubt.
      const found = (await find(bounded)) ?? (await find(bounded));
      if (!found) return null;
      status = found.status;
      // Reads may lag, and then show the reason why an earlier change failed.
      hasMoved ||= !before || versionOf(found) !== versionOf(before) || performance.now() - started > briefly().ms;
      if (isBusy(found)) return undefined;
      return (found.shown.failure_reason ? hasMoved : isDone(found)) ? found : undefined;
    },
  });
}

export function changeFailed(api: Api, found: BrokerObject): ApiError {
  const effect =
    found.shown.failure_reason === "OUTCOME_UNKNOWN" ? "The broker may have made it all the same." : "Nothing changed.";
  const reason = redact(failureOf(found), api.connection.secrets());
  return new ApiError(`${asSentence(`The change failed: ${reason}`)} ${effect} Apply again.`);
}

const Permission = v.object({ user: text, vhost: text });

async function withBlockers(error: ApiError, api: Api, objectPath: string): Promise<ApiError> {
  const route = { path: `${objectPath}/permissions`, key: "permissions", item: Permission };
  const blockers = await listAll(api, route).catch(() => []);
  const lines = blockers.map(({ user, vhost }) => `\n  user ${user} on vhost ${vhost}`);
  return error.with(`\n\nDelete the permissions that name it first.${lines.join("")}`);
}

export async function deleteObject(
  deletion: Watched<BrokerObject> & Pick<Deletion<Common, Progress>, "path" | "remove">,
): Promise<void> {
  const { api, path } = deletion;
  const before = await deletion.find().catch(() => null);
  try {
    await api.send({ method: "DELETE", path, headers: objectRoute.headers });
  } catch (error) {
    // The usual delete finds out whether it is really gone.
    if (isGone(error) || factsOf(error).outcomeUnknown) return deletion.remove();
    const isInUse = error instanceof ApiError && isRefusal(error, { code: "OBJECT_IN_USE" });
    throw isInUse ? await withBlockers(error, api, path) : error;
  }
  const left = await awaitOutcome(deletion, before, () => false);
  if (left) throw changeFailed(api, left);
}
