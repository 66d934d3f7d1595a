import { ApiError } from "../api/api-error";
import { briefly } from "../api/poll";
import type { Tags } from "../api/shapes";
import type { ApplyContext, Schema, Values } from "../framework";
import { messageOf } from "../runtime/errors";
import { trackCreate } from "./create-tracking";
import type { Created, Creation, Writing } from "./declaration";
import { labelOf } from "./explain";
import { fillPath } from "./fields";
import { differences } from "./match";
import type { AnyFound, ObjectType } from "./object-type";
import { toState } from "./observe";
import type { PlatformProvider } from "./platform";
import { neverSeen } from "./refresh";
import { wholeBody } from "./request-body";
import { desiredTags, recordTagWrite, taggingOf, tagsIn } from "./tags";
import { openTarget, readBack } from "./target";

export type Applying = ApplyContext<Schema, PlatformProvider> & Writing<Schema>;

/** Null means made but not read back. */
export async function createObject(
  type: ObjectType,
  input: Values,
  context: Applying,
): Promise<Partial<Values> | null> {
  const tags = type.tags && desiredTags(new Map(), null, tagsIn(input.tags), taggingOf(context));
  const sentTags = tags?.size ? tags : undefined;
  if (type.tags) recordTagWrite(taggingOf(context));

  let creation: Creation | null | undefined;
  const request = usualRequest(type, input, sentTags);
  const { id, reply } = await trackCreate({
    type,
    wanted: input,
    tags: sentTags,
    context,
    async prepare(existing) {
      creation = type.create ? await type.create(input, { ...context, request, tags: sentTags, existing }) : {};
      return creation && { ...request, ...creation };
    },
  }).finally(() => context.privateState.set(neverSeen, true));

  const created = { ...openTarget(type, input, id, context), input, tags: sentTags, reply, save: context.save };
  return finishCreate(type, created).catch((error: unknown) => {
    if (!creation?.neverTaint) throw error instanceof ApiError ? error.with(inState(id)) : error;
    context.warn(
      `The ${labelOf(type, input)} exists, but was not finished`,
      `${messageOf(error)}\n\nIt is in state as ${id}, and is kept. The next plan shows what remains to be done.`,
    );
    return null;
  });
}

const inState = (id: string) =>
  `\n\n${id || "It"} is in state. Terraform marks it as tainted, and the next apply replaces it; to keep it, run terraform untaint.`;

function usualRequest({ key, createPath, route, ...type }: ObjectType, input: Values, tags: Tags | undefined) {
  const body = wholeBody(type.attributes, input);
  if (type.tags) body[type.tags.createField ?? type.tags.field ?? "tags"] = tags;
  const method = key && !createPath ? "PUT" : "POST";
  return { method, path: fillPath(createPath ?? route.path, input), headers: route.headers, body } as const;
}

async function finishCreate(type: ObjectType, created: Created<Schema, unknown>): Promise<Partial<Values> | null> {
  await type.completeCreate?.(created);
  const found = type.statuses ? await created.awaitReady() : await readNewObject(type, created);
  if (!found) return null;
  created.privateState.set(neverSeen, undefined);
  await type.reviewCreate?.(found, created);
  return toState(type, found, { ...created.input, tags_all: created.tags ?? null }, created);
}

/** If only this read fails, the create still stands. */
async function readNewObject(type: ObjectType, created: Created<Schema, unknown>): Promise<AnyFound | null> {
  const { id, input, limit, warn } = created;
  // An answer with a new ID proves the create. These get none, so the object itself must show that it worked.
  const mustMatch = type.key !== undefined || type.takesOver !== undefined;
  const showsWrite = (found: AnyFound) => !mustMatch || differences(type, found, input).length === 0;
  const { shows, found } = await readBack(created, mustMatch ? limit() : briefly(limit()), showsWrite);
  if (shows) return found;
  if (found instanceof ApiError) {
    warn(
      `The ${labelOf(type, input)} was created, but could not be read back`,
      `${found.message}\n\nIt is in state as ${id}. The next plan fills in what the platform decides.`,
    );
  } else if (mustMatch) {
    const differing = found ? ` It differs in ${differences(type, found, input).join(", ")}.` : "";
    throw new ApiError(
      `The platform accepted the request, but does not show the ${type.noun} as it was asked for.${differing}`,
    );
  } else warn(`The new ${type.noun} is not visible yet`, `It is in state as ${id} all the same.`);
  return null;
}
