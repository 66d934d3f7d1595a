// Changes that the platform cannot make in place, and that are not worth a replacement. The plan warns, since an error
// would also block a destroy, and the apply fails before it writes anything.
import { type Change, type Draft, Failure, isKnown, type Report, type Schema, type Values } from "../framework";
import type { Objection, Target } from "./declaration";
import { withArticle } from "./explain";
import { pick, valueIn, withoutUndefined } from "./fields";
import { means } from "./match";
import type { ObjectType } from "./object-type";

function objections(type: ObjectType, prior: Values, planned: Values, changed: (name: string) => boolean) {
  const subject = withArticle(type.noun);
  const found = Object.entries(type.attributes).flatMap(([name, attribute]): Objection<Schema>[] => {
    const { unchangeable, growOnly, sensitive } = attribute;
    const before = valueIn(prior, name);
    const after = valueIn(planned, name);
    if (growOnly && typeof before === "number" && typeof after === "number" && after < before) {
      const detail = `Its ${name} is ${before}. Set ${name} to that or more; ${growOnly}.`;
      return [{ summary: `${subject} cannot shrink`, detail, at: name }];
    }
    // State without the value shows no change. The apply then asks the platform.
    const isUndecided = before === null && attribute.mode !== "optional";
    if (!unchangeable || isUndecided || !isKnown(after) || means(attribute, before, after)) return [];
    const current =
      sensitive || typeof before === "object"
        ? "Put the old value back"
        : `It is ${JSON.stringify(before)}. Put that back`;
    return [{ summary: `${subject}'s ${name} cannot be changed`, detail: `${current}; ${unchangeable}.`, at: name }];
  });
  const own = type.refuseUpdate?.({ prior, planned, changed });
  return own ? [...found, own] : found;
}

export function warnOfRefusals(type: ObjectType, draft: Draft<Schema>, { warn }: Report): void {
  const { prior, planned, changed } = draft;
  if (!prior) return;
  const all = draft.replacedBy().length > 0 ? [type.refuseDelete?.(prior)] : objections(type, prior, planned, changed);
  for (const objection of all) if (objection) warnOf(objection, warn);
}

export const warnOf = ({ summary, detail, at }: Objection<Schema>, warn: Report["warn"]) =>
  warn(summary, `Apply will fail. ${detail}`, at);

export async function refuseAtApply(
  type: ObjectType,
  { prior, changed }: Change<Schema>,
  planned: Values,
  target: Target<Schema, unknown>,
): Promise<void> {
  const undecided = Object.keys(type.attributes).filter(
    (name) => type.attributes[name]?.unchangeable && prior[name] === null && isKnown(planned[name]) && changed(name),
  );
  const shown = undecided.length > 0 ? (await target.get()).shown : {};
  const actual = withoutUndefined(pick(shown, undecided));
  const [first] = objections(type, { ...prior, ...actual }, planned, changed);
  if (first) throw new Failure(first.summary, first.detail, first.at);
}
