// State that stands for a create whose object is not known yet.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { awaitEnd, findOperation, hasEnded, type Operation } from "../../api/operations";
import { awaitReads } from "../../api/poll";
import type { Tags } from "../../api/shapes";
import { type Schema, slot, type Values } from "../../framework";
import { couldBeFrom } from "../codec/compare";
import type { Reading, Writing } from "../declare/contexts";
import { type AnyObject, idOf, type ObjectType } from "../declare/object-type";
import { importCommands } from "../provider/explain";
import { taggingOf, tagsIn } from "../tags/tags";
import { matchesTagsAndDetails } from "./evidence";
import { isPendingCreate, operationOf, UNANSWERED } from "./pending-id";

/** When the create was sent, and the matching objects that are known not to be its own. */
export const pendingCreate = slot(
  "pending_create_v1",
  v.object({ notBefore: v.number(), foreign: v.array(v.string()) }),
);

export const STILL_RUNNING = Symbol("still running");

export const STILL_TRACKED =
  "\n\nThe operation is in state, so nothing is lost: the next plan finds out what it made. Terraform marks the entry as tainted and will replace it; to keep what was made, run terraform untaint once the operation has ended.";

/** A create that state has, and whose operation has ended or is not known. */
export interface EndedCreate {
  readonly type: ObjectType;
  readonly wanted: Values;
  readonly tags: Tags;
  readonly operation: Operation | null;
  readonly reading: Reading<Schema>;
}

/** Gives the ID or key of what such a create made, or null if it made nothing. */
export type WhatItMade = (create: EndedCreate) => Promise<string | null>;

/** The ID or key of the object that state stands for, or null if its create turns out to have made nothing. */
export async function resolveStored(
  type: ObjectType,
  whatItMade: WhatItMade,
  stored: Values,
  reading: Reading<Schema>,
): Promise<string | null | typeof STILL_RUNNING> {
  if (stored.id === "") {
    throw new ApiError(
      "State has no ID for it, and names may repeat. Find the ID in the portal, take this entry out of state with terraform state rm, and import it. An import cannot bring back a secret, so note that first.",
    );
  }
  let id: string | null = idOf(type, stored);
  if (isPendingCreate(stored)) {
    const operation = stored.id === UNANSWERED ? null : await findOperation(reading.api, operationOf(stored));
    if (operation && !hasEnded(operation)) return STILL_RUNNING;
    const tags = new Map([...taggingOf(reading).defaults, ...(tagsIn(stored.tags) ?? [])]);
    id = await whatItMade({ type, wanted: stored, tags, operation, reading });
  }
  reading.privateState.set(pendingCreate, undefined);
  return id;
}

/** Like `resolveStored`, but a create that is still running is waited for. */
export async function awaitStored(type: ObjectType, whatItMade: WhatItMade, stored: Values, writing: Writing<Schema>) {
  for (;;) {
    const id = await resolveStored(type, whatItMade, stored, writing);
    if (id !== STILL_RUNNING) return id;
    await awaitEnd(writing.api, operationOf(stored), writing.limit());
  }
}

export const cannotTell = ({ type, wanted, reading }: EndedCreate, candidates: readonly AnyObject[]) =>
  new ApiError(
    `The create request returned no ID. Remove the entry with terraform state rm (which also forgets a deposed object at that address, so note its ID first), then import the one of these that is yours, if any:\n${importCommands(type, reading.typeName, wanted, candidates)}`,
  );

/** Whether an object that the create's operation named, or that has its key, shows what the create asked for. */
export const showsCreate = async (create: EndedCreate, found: AnyObject): Promise<true | undefined> =>
  // It may have been changed since, so a difference does not show that it is somebody else's.
  (matchesArguments(create, found) && (await matchesTagsAndDetails(create, found, create.reading))) || undefined;

/** The default tags may have changed since the create, so they are left out. */
export const matchesArguments = ({ type, wanted }: EndedCreate, found: AnyObject): boolean =>
  couldBeFrom(type, found, { wanted, tags: tagsIn(wanted.tags) ?? undefined });

/** Reads twice. Reads may also lag, so if there should be something to find, the asking goes on for a while. */
export async function lookUntilFound<T>(api: Api, isExpected: boolean, look: (api: Api) => Promise<T | null>) {
  const waitForIt = () => awaitReads(api, async (bounded) => (await look(bounded)) ?? undefined);
  return (await look(api)) ?? (isExpected ? await waitForIt() : null) ?? look(api);
}
