import type { Form, MapForm } from "../cloud-init/forms";
import { cloudConfigSettings } from "../cloud-init/settings";
import { typeOf, type ValueType, whyUnreadable } from "../cloud-init/value-types";
import { nearest } from "../nearest";
import { type Problem, problemAt } from "../problem";
import { entriesOf, textOf, type YamlList, type YamlMap, type YamlNode } from "../yaml/node";

/** The values that make cloud-init drop the whole document. */
export function* unreadableValues(node: YamlNode): Generator<Problem> {
  const cause = node.aliased ? undefined : whyUnreadable(node);
  const effect = "As it is, cloud-init drops the whole document, users and keys included.";
  if (cause) yield problemAt(node, "cloud-init cannot read a value", `${cause} ${effect}`);
  if (cause || node.aliased || node.kind === "scalar") return;
  if (node.kind === "list") for (const item of node.items) yield* unreadableValues(item);
  else {
    for (const { key, value } of node.entries) {
      // As keys, these two are allowed.
      if (!["=", "<<"].includes(textOf(key))) yield* unreadableValues(key);
      yield* unreadableValues(value);
    }
  }
}

/** Where a known setting holds what cloud-init's schema does not allow. */
export function* checkValues(root: YamlMap): Generator<Problem> {
  for (const [name, { value }] of entriesOf(root)) {
    const form = cloudConfigSettings.keys.get(name);
    if (form) yield* check(value, form, name);
  }
}

const EFFECT = "cloud-init reports the document as invalid, and may skip or fail this module.";

const finding = (node: YamlNode, summary: string, cause: string, cure: string): Problem => ({
  ...problemAt(node, summary, `${cause}. ${EFFECT} ${cure}`),
  advisory: true,
});

/** `path` has only keys that cloud-init knows, since any other may be a secret. */
function* check(node: YamlNode, expected: Form, path: string): Generator<Problem> {
  const forms = expected.kind === "either" ? expected.forms : [expected];
  const type = typeOf(node);
  const form = forms.find((form) => takes(form, type, node));
  if (form?.kind === "map") yield* checkMap(node, form, path);
  if (form?.kind === "list" && node.kind === "list") yield* checkList(node, form, path);
  if (form) return;
  const wanted =
    forms
      .filter(({ kind }) => kind !== "null")
      .map(describe)
      .join(" or ") || "empty";
  const unlisted = type === "string" && forms.some(({ kind }) => kind === "string");
  yield unlisted
    ? finding(
        node,
        "A cloud-config value is not allowed",
        `\`${path}\` has a value that cloud-init does not know`,
        `Write ${wanted}.`,
      )
    : finding(
        node,
        "A cloud-config value has the wrong type",
        `\`${path}\` is ${NAMES[type]}, and must be ${wanted}`,
        cureFor(node, forms),
      );
}

function takes(form: Form, type: ValueType, node: YamlNode): boolean {
  if (form.kind === "string")
    return type === "bytes" || (type === "string" && (form.pattern?.test(textOf(node)) ?? true));
  return form.kind === "anything" || form.kind === type || (form.kind === "number" && type === "integer");
}

const NAMES: Record<ValueType, string> = {
  string: "a string",
  boolean: "a boolean",
  integer: "a whole number",
  number: "a number",
  date: "a date",
  bytes: "binary data",
  null: "empty",
  list: "a list",
  map: "a mapping",
};

function describe(form: Form): string {
  if (form.kind === "either" || form.kind === "anything") return "any value";
  return (form.kind === "string" && form.called) || NAMES[form.kind];
}

function cureFor(node: YamlNode, forms: readonly Form[]): string {
  const wants = (kind: Form["kind"]) => forms.some((form) => form.kind === kind);
  if (typeOf(node) === "null") return "Give it a value, or remove it.";
  if (node.kind === "scalar" && wants("string")) return "Put it in quotes.";
  if (node.kind === "map" && wants("string")) return "If it is text with a colon in it, put it in quotes.";
  if (wants("list")) return "Start each item with `- `.";
  if (wants("map")) return "Write its keys indented below it, with no `- ` before them.";
  return wants("boolean")
    ? "Write `true` or `false`, without quotes."
    : "Write one value, and a number without quotes.";
}

function* checkList(
  list: YamlList,
  { item, least, most, distinct }: Form & { kind: "list" },
  path: string,
): Generator<Problem> {
  const { length } = list.items;
  if (length < least || length > most) {
    const wanted = least === most ? `exactly ${least}` : length < least ? `at least ${least}` : `at most ${most}`;
    const cure = length === 0 ? "Remove it while it is empty." : `Give it ${wanted}.`;
    yield finding(list, "A cloud-config list has the wrong length", `\`${path}\` has ${length} items`, cure);
  }
  for (const [index, node] of list.items.entries()) yield* check(node, item, `${path}[${index}]`);
  if (distinct && new Set(list.items.map(textOf)).size < length) {
    yield finding(list, "A cloud-config list repeats an item", `\`${path}\` has an item twice`, "Remove one.");
  }
}

function* checkMap(node: YamlNode, { keys, others, needs = [], filled }: MapForm, path: string): Generator<Problem> {
  const entries = entriesOf(node);
  const meant = new Set<string | undefined>();
  for (const [name, { key, value }] of entries) {
    const form = keys.get(name) ?? others;
    if (form) yield* check(value, form, `${path}.${keys.has(name) ? name : "*"}`);
    else {
      const near = nearest(name, keys.keys());
      meant.add(near);
      const cure = near ? `Write \`${near}\`.` : "Check its spelling and its indentation.";
      yield finding(key, "A cloud-config key is misspelt or misplaced", `\`${path}\` has no such key`, cure);
    }
  }
  for (const names of needs.map((need) => [need].flat())) {
    if (names.some((name) => entries.has(name) || meant.has(name))) continue;
    yield finding(node, "A cloud-config key is missing", `\`${path}\` has no \`${names.join("` or `")}\``, "Add it.");
  }
  if (filled && entries.size === 0)
    yield finding(node, "A cloud-config mapping is empty", `\`${path}\` has no keys`, "Remove it.");
}
