import { factsOf } from "../../api/api-error";
import { awaitReads } from "../../api/poll";
import type { Schema } from "../../framework";
import { couldBeFrom } from "../codec/compare";
import type { Checked, KeyedDeclaration } from "../declare/declaration";
import { type AnyObject, keyOf } from "../declare/object-type";
import { claimKey } from "../tracking/claim";
import type { Create } from "../tracking/evidence";
import type { Made, Prepare } from "../write/create";
import { openHandle } from "../write/handle";
import { objectResource } from "./object-resource";

/** A part of another object, or of the tenant, that a PUT overwrites. It is nobody's own, so nothing is tracked. */
export const setting = <S extends Schema, X = undefined, P extends string = never>(
  declaration: KeyedDeclaration<NoInfer<S>, X, P> & Checked<S, P>,
) =>
  objectResource<S, X>(declaration, { make: overwrite, whatItMade: async ({ type, wanted }) => keyOf(type, wanted) });

async function overwrite(create: Create, prepare: Prepare): Promise<Made> {
  const { type, wanted, context } = create;
  const handle = openHandle(type, wanted, keyOf(type, wanted), context);
  const request = await prepare(await handle.find().catch(() => null));
  const isDone = (found: AnyObject | null) => found !== null && couldBeFrom(type, found, create);
  try {
    if (request) await handle.write(request);
  } catch (error) {
    if (!factsOf(error).outcomeUnknown) throw error;
    // It may be in force, so a destroy must know of it.
    claimKey(create);
    const shows = await awaitReads(context.api, async (api) => isDone(await handle.find(api)) || undefined).catch(
      () => {},
    );
    if (!shows) throw error;
  }
  claimKey(create);
  return { id: handle.id, reply: null };
}
