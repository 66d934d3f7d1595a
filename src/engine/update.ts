import { ApiError } from "../api/api-error";
import type { Change, Observed } from "../framework";
import type { Applying } from "./create";
import type { AnyObjectType, Shared, Update } from "./object-type";
import { awaitId } from "./pending";
import { observeAll, readBack, taggingOf } from "./refresh";
import { desiredTags, recordTagWrite, sameTags, visibleTags } from "./tags";

export async function updateObject(
  type: AnyObjectType,
  change: Change<Shared>,
  context: Applying,
): Promise<Observed<Shared> | null> {
  const { input, prior, changed } = change;
  const gone = () => new ApiError(`The ${type.noun} no longer exists. Plan again to have it made anew.`);
  const id = await awaitId(type, prior, context);
  if (id === null) throw gone();

  /** A tag write replaces the whole set, so it starts from what the object holds at that moment. */
  async function retagging() {
    if (!type.tags || !(changed("tags") || changed("tags_all"))) return undefined;
    const object = await type.store(prior).find(context.api, id ?? "");
    if (!object) throw gone();
    const current = visibleTags(type.tags, object.tags);
    const all = desiredTags(current, prior.tags, input.tags, taggingOf(context));
    return { all, toSend: sameTags(all, current) ? undefined : all };
  }

  const step: Update<Shared>["step"] = async (names, write) => {
    const own = names.filter((name) => name !== "tags" && changed(name));
    const tags = names.includes("tags") ? await retagging() : undefined;
    if (own.length > 0 || tags?.toSend) await write(tags?.toSend);
    context.save(Object.fromEntries(Object.entries(input).filter(([name]) => own.some((one) => one === name))));
    if (!tags) return;
    recordTagWrite(taggingOf(context));
    context.save({ tags: input.tags, tags_all: tags.all });
  };

  await type.update?.({ ...change, id, step, save: context.save }, context);
  const after = { ...prior, ...input, id };
  const object = await readBack(type, id, after, context, "updated");
  return object ? observeAll(type, object, after, context) : null;
}
