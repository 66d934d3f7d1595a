import type { Request } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { shortLimit } from "../../api/poll";
import type { Tags } from "../../api/shapes";
import { type Change, isBlank, isKnown, type Schema, type Values } from "../../framework";
import { ownerOf } from "../../framework/attributes";
import { pick, valueIn, withoutUndefined } from "../codec/fields";
import { type Body, partialBody, wholeBody } from "../codec/request-body";
import type { Applying, ObjectHandle, Update } from "../declare/contexts";
import { isPutWhole, type ObjectType } from "../declare/object-type";
import { throwObjection, unchangeableChanges } from "../plan/refusals";
import { labelOf } from "../provider/explain";
import { findInReply, findRecent } from "../read/bulk";
import { canTellSuccessor } from "../read/judge";
import { toState } from "../read/observe";
import { openStore } from "../read/store";
import { desiredTags, recordTagWrite, sameTags, taggingOf, tagsIn } from "../tags/tags";
import { noLongerExists, openHandle } from "./handle";
import { readBack, type Written } from "./read-back";

/** Null means written but not read back. */
export async function updateObject(type: ObjectType, id: string, change: Change<Schema>, context: Applying) {
  const { input, prior, changed } = change;
  const handle = openHandle(type, prior, id, context);
  const store = openStore(type, prior);
  if (canTellSuccessor(type, prior) && !findRecent(store, context.api, id)) await handle.get();
  await refuseUnchangeable(type, change, context.planned, handle);

  const remaining = new Set([...changeable(type), "tags"]);
  const sent = new Set<string>();
  let sentTags: Pick<Written, "tags" | "oldTags"> = {};

  /** A tag write replaces the whole set, so it starts from what the object holds at that moment. */
  async function retagging() {
    if (!type.tags || !(changed("tags") || changed("tags_all"))) return undefined;
    const current = (await handle.get()).tags;
    if (!current)
      throw new ApiError("Its tags cannot be read just now, and writing them blind could remove some. Try again.");
    const all = desiredTags(current, tagsIn(prior.tags), tagsIn(input.tags), taggingOf(context));
    return { current, all, toSend: sameTags(all, current) ? undefined : all };
  }

  const step: Update<Schema, unknown>["step"] = async (names, write) => {
    for (const name of names) remaining.delete(name);
    const own = names.filter((name) => name in type.attributes && (changed(name) || changed(`${name}_wo_version`)));
    const tags = names.includes("tags") ? await retagging() : undefined;
    if (own.length > 0 || tags?.toSend) {
      const isResent = (name: string) =>
        (isPutWhole(type) || type.attributes[name]?.alwaysSend) && !isBlank(valueIn(input, name));
      const all = [...own, ...names.filter(isResent)];
      await write(bodyOf(type, input, all, tags?.toSend));
      for (const name of all) sent.add(name);
    }
    context.save(pick(input, [...own, ...own.map((name) => `${name}_wo_version`)]));
    if (!tags) return;
    if (tags.toSend) sentTags = { tags: tags.toSend, oldTags: tags.current };
    recordTagWrite(taggingOf(context));
    context.save({ tags: input.tags, tags_all: tags.all });
  };
  const usual = (request?: Partial<Request>) => (body: Body) =>
    handle.write({ method: type.updateMethod ?? "PUT", body, ...request });
  const update: Update<Schema, unknown> = {
    ...{ ...handle, ...change, step, save: context.save },
    send: (names, request) => step(names, usual(request)),
    sendChanged: (write = usual()) => step([...remaining], write),
  };
  await (type.update?.(update) ?? update.sendChanged());

  const answered = findInReply(type, store, context.api, handle.lastReply(), id);
  const written = { wanted: input, names: [...sent], ...sentTags, prior, answered };
  const result = await readBack(type, handle, written, shortLimit(context.limit()));
  if (result.found && result.unmet.length === 0)
    return toState(type, result.found, { ...prior, ...withoutNulls(input, type) }, context);
  if (result.found || !result.error) {
    const unmet = result.found ? result.unmet : [...sent, ...(sentTags.tags ? ["tags"] : [])];
    context.save(
      pick(
        prior,
        unmet.flatMap((name) => [name, name === "tags" ? "tags_all" : `${name}_wo_version`]),
      ),
    );
    if (unmet.length === 0) throw noLongerExists(type);
    throw new ApiError(
      `The platform accepted the change, but does not show the new ${unmet.join(" and ")}. Apply again. If it stays so, the platform cannot change it in place: put the old value back, or apply with -replace.`,
    );
  }
  context.warn(
    `The ${labelOf(type, prior)} was updated, but could not be read back`,
    `${result.error.message}\n\nIt is in state as ${id}. The next plan fills in what the platform decides.`,
  );
  return null;
}

/** Where state lacks a value that cannot change, the plan could not judge it, so the platform is asked. */
async function refuseUnchangeable(
  type: ObjectType,
  { prior, changed }: Change<Schema>,
  planned: Values,
  handle: ObjectHandle<Schema, unknown>,
): Promise<void> {
  const undecided = Object.keys(type.attributes).filter(
    (name) => type.attributes[name]?.unchangeable && prior[name] === null && isKnown(planned[name]) && changed(name),
  );
  if (undecided.length === 0) return;
  const actual = withoutUndefined(pick((await handle.get()).shown, undecided));
  unchangeableChanges(type, { ...prior, ...actual }, planned).forEach(throwObjection);
}

/** The arguments that an update sends. */
const changeable = ({ attributes }: ObjectType): string[] =>
  Object.entries(attributes)
    .filter(([name, one]) => ownerOf(one) === "reconciled" && !one.unchangeable && !name.endsWith("_wo_version"))
    .map(([name]) => name);

/** The plan has null for a value that the platform decides again, which must not hide what was stored. */
const withoutNulls = (input: Values, { attributes }: ObjectType): Values =>
  Object.fromEntries(
    Object.entries(input).filter(([name, value]) => value !== null || attributes[name]?.mode !== "computed"),
  );

function bodyOf(type: ObjectType, input: Values, names: readonly string[], tags?: Tags): Body {
  const body = isPutWhole(type) ? wholeBody(type.attributes, input) : partialBody(type.attributes, input, names);
  if (!tags || !type.tags) return body;
  const { field = "tags", clearField } = type.tags;
  return { ...body, ...(tags.size === 0 && clearField ? { [clearField]: true } : { [field]: tags }) };
}
