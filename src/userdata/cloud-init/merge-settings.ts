import { UserDataError } from "../problem";
import { childOf, entriesOf, isNull, itemsOf, textOf, type YamlEntry, type YamlNode } from "../yaml/node";
import { isText } from "./value-types";

/** How a part's settings join those of the parts before it. */
export interface MergeRule {
  lists: "append" | "prepend" | "later" | "earlier";
  scalars: "append" | "later" | "earlier";
  /** A top-level key replaces the earlier one whole. */
  replacesKeys: boolean;
}

const ADD_UP: MergeRule = { lists: "append", scalars: "later", replacesKeys: false };
export const MERGE_KEYS = ["merge_how", "merge_type"];

/** The rule that a part asks for, in cloud-init's `list(append)+dict(no_replace)+str()` or in its list form. */
export function mergeRuleOf(settings: YamlNode, mergeType: string | undefined): MergeRule {
  const own = childOf(settings, "merge_how") ?? childOf(settings, "merge_type");
  const listed = itemsOf(own).map(
    (item) => `${textOf(childOf(item, "name"))}(${itemsOf(childOf(item, "settings")).map(textOf)})`,
  );
  const asked = [...listed, textOf(own), mergeType ?? ""].flatMap((text) =>
    text.toLowerCase().replaceAll("-", "_").split("+"),
  );
  const options = new Set<string>();
  for (const merger of asked.map((text) => text.replaceAll(/\s/g, "")).filter(Boolean)) {
    const [, name, list = ""] = /^(list|dict|str)\(([\w,]*)\)$/.exec(merger) ?? [];
    if (!name) {
      const detail =
        "Leave it out, so that lists add up, or write it like `list(append)+dict(no_replace,recurse_list)+str()`.";
      throw new UserDataError([
        { source: settings.source, line: own?.line, summary: "The merge type is malformed", detail },
      ]);
    }
    for (const option of list.split(",")) options.add(`${name} ${option}`);
  }
  if (options.size === 0) return ADD_UP;
  const has = (option: string) => options.has(option);
  const lists =
    (["append", "prepend"] as const).find((how) => has(`list ${how}`)) ??
    (has("list no_replace") ? "earlier" : "later");
  const replacesKeys = has("dict replace");
  return { lists, scalars: has("str append") && has("dict recurse_str") ? "append" : "earlier", replacesKeys };
}

/** Merges `later` into `settings`, by top-level key. */
export function mergeSettings(settings: Map<string, YamlEntry>, later: YamlNode, rule = ADD_UP): void {
  for (const [name, entry] of entriesOf(later)) {
    const earlier = rule.replacesKeys ? undefined : settings.get(name);
    settings.set(name, earlier ? { key: earlier.key, value: mergeValues(earlier.value, entry.value, rule) } : entry);
  }
}

function mergeValues(earlier: YamlNode, later: YamlNode, rule: MergeRule): YamlNode {
  if (isNull(earlier) || isNull(later)) return isNull(later) ? earlier : later;
  if (earlier.kind === "map" && later.kind === "map") {
    const entries = entriesOf(earlier);
    mergeSettings(entries, later, rule);
    return { ...earlier, entries: [...entries.values()] };
  }
  if (earlier.kind === "list" && later.kind === "list") {
    if (rule.lists === "append") return { ...earlier, items: earlier.items.concat(later.items) };
    if (rule.lists === "prepend") return { ...earlier, items: later.items.concat(earlier.items) };
    return rule.lists === "later" ? later : earlier;
  }
  if (earlier.kind === "list" || later.kind === "list") {
    const detail = `The same key is a ${earlier.kind} on line ${earlier.line} of ${earlier.source}, so the two cannot add up. Write both as lists.`;
    throw new UserDataError([
      { source: later.source, line: later.line || undefined, summary: "Two parts give a key different types", detail },
    ]);
  }
  if (
    rule.scalars === "append" &&
    earlier.kind === "scalar" &&
    later.kind === "scalar" &&
    isText(earlier) &&
    isText(later)
  ) {
    return { ...earlier, text: earlier.text + later.text, plain: false };
  }
  return rule.scalars === "later" ? later : earlier;
}
