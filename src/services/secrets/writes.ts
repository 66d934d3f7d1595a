import type { Api } from "../../api/api";
import { ApiError, factsOf } from "../../api/api-error";
import { briefly, pollUntil } from "../../api/poll";
import type { Deletion, Found, Update } from "../../engine";
import type { Body } from "../../engine/request-body";
import { PENDING_DELETION, type SecretSchema } from "./attributes";

type FoundSecret = Found<SecretSchema, undefined>;
type SecretUpdate = Update<SecretSchema, undefined>;

const versionOf = ({ shown }: FoundSecret) => shown.current_version ?? 0;

/** Each value that arrives makes a version and pushes an old one out, so a read settles a lost answer, not a repeat. */
async function writeValue({ api, path, prior, input, get, find, limit }: SecretUpdate, body: Body): Promise<void> {
  const before = await get();
  const { secretValue, ...others } = body;
  // After an import, state has no value, though the secret may have this very one.
  const isImported = prior.secret_value === null && prior.secret_value_wo_version === null;
  if (isImported && input.secret_value === before.shown.secret_value) {
    if (Object.keys(others).length > 0) await api.send({ method: "PUT", path, body: others });
    return;
  }

  const lost = await api.send({ method: "PUT", path, body, repeatable: false }).then(
    () => null,
    (error: unknown) => {
      if (error instanceof ApiError && error.facts.outcomeUnknown) return error;
      throw error;
    },
  );
  let wasRead = false;
  async function look(bounded: Api): Promise<true | undefined> {
    const found = await find(bounded);
    if (!found) return undefined;
    wasRead = true;
    const isOurs = !lost || (found.shown.secret_value ?? secretValue) === secretValue;
    return (versionOf(found) > versionOf(before) && isOurs) || undefined;
  }
  await pollUntil(api, briefly(limit()), { look, describe: () => "", unannounced: true }).catch((error: unknown) => {
    if (lost)
      throw lost.with(
        "The new value does not show. It was not sent again, since that could make two versions. Apply again.",
      );
    if (wasRead && factsOf(error).timedOut) {
      throw new ApiError("The platform accepted the new value, but does not show a new version. Apply again.");
    }
  });
}

export const updateSecret = (update: SecretUpdate) =>
  update.step(["secret_value", "description", "tags"], (body) =>
    "secretValue" in body ? writeValue(update, body) : update.write({ method: "PUT", path: update.path, body }),
  );

/** A deleted secret can still be read, and a second delete of it may be refused. */
export async function deleteSecret({ api, path, find, limit }: Deletion<SecretSchema, undefined>): Promise<void> {
  async function look(asking: Api): Promise<true | undefined> {
    // One "not found" is a doubt.
    const found = (await find(asking)) ?? (await find(asking));
    return found === null || found.status === PENDING_DELETION || undefined;
  }
  const send = () => api.send({ method: "DELETE", path });
  const describe = () => "The secret was still there: the platform does not show its deletion. It stays in state.";
  try {
    await send();
  } catch (error) {
    if (!(error instanceof ApiError) || api.signal.aborted) throw error;
    if (await look(api).catch(() => false)) return;
    if (error.facts.status === 404 && error.facts.shape === "flat") await send();
    else throw error;
  }
  await pollUntil(api, limit(), { look, describe, unannounced: true });
}
