import { ApiError } from "../api/api-error";
import { briefly } from "../api/poll";
import type { Tags } from "../api/shapes";
import type { Change, Schema, Values } from "../framework";
import { ownerOf } from "../framework/attributes";
import type { Applying } from "./create";
import { awaitStored } from "./create-tracking";
import type { Update } from "./declaration";
import { labelOf } from "./explain";
import { pick, valueIn } from "./fields";
import { refuseAtApply } from "./guards";
import { means } from "./match";
import type { AnyFound, ObjectType } from "./object-type";
import { toState } from "./observe";
import { type Body, partialBody, wholeBody } from "./request-body";
import { desiredTags, recordTagWrite, sameTags, taggingOf, tagsIn } from "./tags";
import { noLongerExists, openTarget, readBack } from "./target";

/** Null means written but not read back. */
export async function updateObject(
  type: ObjectType,
  change: Change<Schema>,
  context: Applying,
): Promise<Partial<Values> | null> {
  const { input, prior, changed } = change;
  const id = await awaitStored(type, prior, context);
  if (id === null) throw noLongerExists(type);
  const target = openTarget(type, prior, id, context);
  await refuseAtApply(type, change, context.planned, target);

  const written: string[] = [];
  let replacedTags: Tags | undefined;

  /** A tag write replaces the whole set, so it starts from what the object holds at that moment. */
  async function retagging() {
    if (!type.tags || !(changed("tags") || changed("tags_all"))) return undefined;
    const current = (await target.get()).tags;
    if (!current)
      throw new ApiError("Its tags cannot be read just now, and writing them blind could remove some. Try again.");
    const all = desiredTags(current, tagsIn(prior.tags), tagsIn(input.tags), taggingOf(context));
    return { current, all, toSend: sameTags(all, current) ? undefined : all };
  }

  const step: Update<Schema, unknown>["step"] = async (names, write) => {
    const own = names.filter((name) => name !== "tags" && (changed(name) || changed(`${name}_wo_version`)));
    const tags = names.includes("tags") ? await retagging() : undefined;
    if (own.length > 0 || tags?.toSend) await write(bodyOf(type, input, names, own, tags?.toSend));
    written.push(...own);
    context.save(
      pick(
        input,
        own.flatMap((name) => [name, `${name}_wo_version`]),
      ),
    );
    if (!tags) return;
    if (tags.toSend) replacedTags = tags.current;
    recordTagWrite(taggingOf(context));
    context.save({ tags: input.tags, tags_all: tags.all });
  };
  const send: Update<Schema, unknown>["send"] = (names, request) =>
    step(names, (body) => target.write({ method: type.route.update ?? "PUT", path: target.path, body, ...request }));

  if (type.update) await type.update({ ...target, ...change, step, send, save: context.save });
  else await send([...changeable(type), "tags"]);

  const stale = (found: AnyFound) => [
    ...written.filter((name) => showsOldValue(type, name, found, change)),
    ...(replacedTags && found.tags && sameTags(found.tags, replacedTags) ? ["tags"] : []),
  ];
  const { shows, found } = await readBack(target, briefly(context.limit()), (one) => stale(one).length === 0);
  if (shows) return toState(type, found, { ...prior, ...withoutNulls(input, type) }, context);
  if (found && !(found instanceof ApiError)) {
    const ignored = stale(found);
    context.save(pick(prior, ignored.includes("tags") ? [...ignored, "tags_all"] : ignored));
    throw new ApiError(
      `The platform accepted the change, but still shows the old ${ignored.join(" and ")}. Apply again. If it stays, the platform cannot change it in place: put the old value back, or apply with -replace.`,
    );
  }
  context.warn(
    `The ${labelOf(type, prior)} was updated, but could not be read back`,
    `${found?.message ?? "The platform did not find it."}\n\nIt is in state as ${id}. The next plan fills in what the platform decides.`,
  );
  return null;
}

/** The arguments that an update sends. */
export const changeable = ({ attributes }: ObjectType): string[] =>
  Object.entries(attributes)
    .filter(([name, one]) => ownerOf(one) === "reconciled" && !one.unchangeable && !name.endsWith("_wo_version"))
    .map(([name]) => name);

/** The plan has null for what the platform decides anew, which must not hide what was stored. */
const withoutNulls = (input: Values, { attributes }: ObjectType): Values =>
  Object.fromEntries(
    Object.entries(input).filter(([name, value]) => value !== null || attributes[name]?.mode !== "computed"),
  );

function bodyOf(type: ObjectType, input: Values, names: readonly string[], own: readonly string[], tags?: Tags): Body {
  const { attributes, route } = type;
  const always = names.filter((name) => attributes[name]?.alwaysSend);
  const body = route.updatesWhole ? wholeBody(attributes, input) : partialBody(attributes, input, [...own, ...always]);
  if (!tags || !type.tags) return body;
  const { field = "tags", clearField } = type.tags;
  return { ...body, ...(tags.size === 0 && clearField ? { [clearField]: true } : { [field]: tags }) };
}

/** Any other value may be the platform's spelling of the new one. */
function showsOldValue(type: ObjectType, name: string, { shown }: AnyFound, { prior, input }: Change<Schema>): boolean {
  const attribute = type.attributes[name];
  const value = shown[name];
  const wanted = valueIn(input, name);
  if (!attribute || attribute.sensitive || value === undefined || means(attribute, value, wanted)) return false;
  if (value !== null && attribute.matches?.(value, wanted)) return false;
  if (wanted === null && (attribute.mode === "optionalComputed" || value === attribute.clearWith)) return false;
  return means(attribute, value, prior[name] ?? null);
}
