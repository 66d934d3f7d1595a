// OpenStack's default limits. Nothing shows that Frostmoln has the same.

import * as v from "valibot";
import type { Tags } from "../../api/shapes";
import {
  desiredTags,
  type PartialPlanning,
  planNote,
  type Schema,
  taggingOf,
  tagsIn,
  textIn,
  type Values,
} from "../../engine";

const LIMITS: Record<Limited, { most: number; unit: string; at?: string }> = {
  name: { most: 255, unit: "characters" },
  tags: { most: 128, unit: "keys, with default_tags" },
  tag_key: { most: 255, unit: "characters in one key", at: "tags" },
  user_data: { most: 65_535, unit: "bytes in base64" },
};
type Limited = "name" | "tags" | "tag_key" | "user_data";

/** The sizes of the object that exists, for the second plan of its replacement. */
const existingSizes = planNote("over_v1", v.record(v.string(), v.number()));

function sizesOf(values: Partial<Values>, tags: Tags | null): Record<Limited, number> {
  const userData = textIn(values, "user_data_wo") ?? textIn(values, "user_data") ?? "";
  const name = [...(textIn(values, "name") ?? "")].length;
  const tag_key = Math.max(0, ...[...(tags?.keys() ?? [])].map((key) => [...key].length));
  return { name, tags: tags?.size ?? 0, tag_key, user_data: Math.ceil(Buffer.byteLength(userData) / 3) * 4 };
}

/** Warns of a new object that is over a limit, and refuses to replace one that was not. */
export function checkLikelyLimits(planning: PartialPlanning<Schema>, names: readonly Limited[]): void {
  const { prior, config, privateState, action, refuse, warn } = planning;
  if (prior) privateState.set(existingSizes, sizesOf(prior, tagsIn(prior.tags_all)));
  if (action() === "update") return;
  const sizes = sizesOf(config, desiredTags(new Map(), null, tagsIn(config.tags), taggingOf(planning)));
  for (const limited of names.filter((name) => sizes[name] > LIMITS[name].most)) {
    const { most, unit, at = limited } = LIMITS[limited];
    const summary = `The platform may refuse this much in ${at}`;
    const detail = `${at} has ${sizes[limited]} ${unit}, and the platform probably takes at most ${most}.`;
    // An object that was made with as much shows that the platform takes it.
    if (sizes[limited] > (privateState.get(existingSizes)?.[limited] ?? Infinity)) refuse({ summary, detail, at });
    else warn(summary, detail, at);
  }
}
