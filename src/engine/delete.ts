import type { Request } from "../api/api";
import { nullIfGone } from "../api/api-error";
import { path } from "../api/endpoint";
import { idKey } from "../api/ids";
import { perform } from "../api/operations";
import type { Stored } from "../framework";
import { neighbourhood } from "./neighbourhood";
import type { AnyObjectType, Shared, Store, Writing } from "./object-type";
import { awaitId } from "./pending";

export async function deleteObject(
  type: AnyObjectType,
  prior: Stored<Shared>,
  context: Writing<Shared>,
): Promise<void> {
  const id = await awaitId(type, prior, context);
  if (id === null) return;
  await (type.delete ? type.delete(id, prior, context) : remove(type.store(prior), id, context));
  context.provider.platform.ledgers.get(neighbourhood(type, prior).name)?.deleted.add(idKey(id));
}

/** Sends a DELETE, or the given request in its place, and waits for it. That the object is gone already is success. */
export async function remove(
  store: Store<unknown>,
  id: string,
  { api, limit }: Pick<Writing<unknown>, "api" | "limit">,
  request: Partial<Request> = {},
): Promise<void> {
  const whole = { method: "DELETE" as const, ...request, path: request.path ?? store.path + path`/${id}` };
  await perform(api, whole, limit(), async (bounded) => (await store.find(bounded, id)) === null).catch(nullIfGone);
}
