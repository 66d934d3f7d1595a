import { ApiError } from "../api/api-error";
import type { Observed, Schema, Stored } from "../framework";
import { isBlank, UNKNOWN } from "../framework";
import { recordConfirmed } from "./confirmed";
import { labelOf } from "./explain";
import type { AnyObjectType, ApiObject, Reading, Shared } from "./object-type";
import { forgetPending, pendingOperation, resolveId, STILL_RUNNING } from "./pending";
import { readTags, visibleTags } from "./tags";

export async function refreshObject(
  type: AnyObjectType,
  prior: Stored<Shared>,
  context: Reading<Shared>,
): Promise<Partial<Stored<Shared>> | null> {
  const id = await resolveId(type, prior, context);
  if (id === null) return null;
  if (id === STILL_RUNNING) {
    context.warn(
      `The ${labelOf(type, prior)} is still being created`,
      `Its operation ${pendingOperation(prior.id)} has not ended, so the entry stays in state. An apply waits for it.`,
    );
    return prior;
  }
  forgetPending(context.privateState);

  const store = type.store(prior);
  const [object, more] = await Promise.all([
    (store.refresh ?? store.find)(context.api, id),
    type.readMore?.(id, prior, context),
  ]);
  return object && { ...observeAll(type, object, prior, context), ...more };
}

export function taggingOf({ provider, privateState, importing }: Reading<Shared>) {
  const { defaultTags } = provider.platform;
  return { defaults: defaultTags === UNKNOWN ? new Map<string, string>() : defaultTags, privateState, importing };
}

export function observeAll(
  type: AnyObjectType,
  object: ApiObject,
  prior: Stored<Shared>,
  context: Reading<Shared>,
): Observed<Shared> {
  recordConfirmed(type.confirms?.(object), prior, context.privateState);
  const schema: Schema = type.attributes;
  const observed = type.observe(object, prior, context);
  // An answer that lacks a create-only value must not plan a replacement, so the stored value stays.
  const missing = Object.entries(observed).filter(([name, value]) => schema[name]?.replace && isBlank(value));
  return {
    ...observed,
    ...Object.fromEntries(missing.map(([name]) => [name, undefined])),
    ...(type.tags && readTags(visibleTags(type.tags, object.tags), prior.tags, taggingOf(context))),
    id: object.id,
  };
}

/** Reads an object just written. If only this read fails, the write still stands: that is a warning, and undefined. */
export function readBack(
  type: AnyObjectType,
  id: string,
  known: Stored<Shared>,
  context: Reading<Shared>,
  done: "created" | "updated",
): Promise<ApiObject | null | undefined> {
  return type
    .store(known)
    .find(context.api, id)
    .catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      context.warn(
        `The ${labelOf(type, known)} was ${done}, but could not be read back`,
        `${error.message}\n\nIt is in state as ${id}. The next plan fills in what the platform decides.`,
      );
      return undefined;
    });
}
