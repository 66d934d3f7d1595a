import { ApiError, isGone } from "../../api/api-error";
import { change } from "../../api/change";
import type { ApiObject, Body, Deletion, Update } from "../../engine";
import { PENDING_DELETION, type SecretSchema } from "./attributes";

type FoundSecret = ApiObject<SecretSchema, undefined>;
type SecretUpdate = Update<SecretSchema, undefined>;

const versionOf = ({ shown }: FoundSecret) => shown.current_version ?? 0;

/** Each value that arrives makes a version and pushes an old one out, so a read settles a lost answer, not a repeat. */
async function writeValue({ api, path, prior, input, get, change }: SecretUpdate, body: Body): Promise<void> {
  const before = await get();
  const { secretValue, ...others } = body;
  // After an import, state has no value, though the secret may have this very one.
  const isImported = prior.secret_value === null && prior.secret_value_wo_version === null;
  if (isImported && input.secret_value === before.shown.secret_value) {
    if (Object.keys(others).length > 0) await api.send({ method: "PUT", path, body: others });
    return;
  }

  await change({
    what: "the platform, which accepted the new secret_value, to show a new version",
    send: { method: "PUT", path, body, repeatable: false },
    isDone: (now) => versionOf(now) > versionOf(before) && (now.shown.secret_value ?? secretValue) === secretValue,
  }).catch((error: unknown) => {
    if (!(error instanceof ApiError) || !error.facts.outcomeUnknown || error.facts.timedOut) throw error;
    throw error.with(
      "The new value does not show. It was not sent again, since that could make two versions. Apply again.",
    );
  });
}

export const updateSecret = (update: SecretUpdate) =>
  update.sendChanged((body) =>
    "secretValue" in body ? writeValue(update, body) : update.write({ method: "PUT", body }),
  );

/** A deleted secret can still be read, and a second delete of it may be refused. */
export async function deleteSecret({ api, path, find, limit }: Deletion<SecretSchema, undefined>): Promise<void> {
  const isDone = (found: FoundSecret | null) => found === null || found.status === PENDING_DELETION;
  const remove = () =>
    change(api, limit(), { what: "the deletion to show", send: { method: "DELETE", path }, read: find, isDone });
  await remove().catch(async (error: unknown) => {
    if (api.signal.aborted || !(await find().then(isDone, () => false)))
      return isGone(error) ? remove() : Promise.reject(error);
  });
}
