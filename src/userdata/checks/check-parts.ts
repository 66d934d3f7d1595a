import { contentTypes, SCRIPT } from "../cloud-init/formats";
import { topLevelKeys } from "../cloud-init/known-keys";
import { MERGE_KEYS } from "../cloud-init/merge-settings";
import type { Part } from "../cloud-init/part";
import type { Problem } from "../problem";
import { entriesOf, type YamlMap } from "../yaml/node";
import { checkLogins } from "./check-logins";
import { checkPart } from "./check-part";
import { unknownType } from "./check-start";

/** Checks the parts of a MIME message, each alone and against those before it. */
export function* checkParts(parts: readonly Part[], hasSshKeys?: boolean): Generator<Problem> {
  const hasOwnHandler = parts.some(({ type }) => type === "text/part-handler");
  const budget = { spent: 0 };
  const scripts = new Set<string>();
  const keys = new Set<string>();
  const roots: YamlMap[] = [];
  for (const part of parts) {
    const { source, type, filename } = part;
    if (!contentTypes.includes(type) && !hasOwnHandler) yield { source, ...unknownType(type) };
    if (type.startsWith(SCRIPT) && filename) {
      const detail = "This one overwrites the earlier one, which never runs. Give each its own `filename`.";
      if (scripts.has(`${type}/${filename}`)) yield { source, summary: "Two scripts have the same file name", detail };
      scripts.add(`${type}/${filename}`);
    }

    const root = yield* checkPart(part, budget);
    if (root) roots.push(root);
    const settings = entriesOf(root);
    const merges = part.mergeType || MERGE_KEYS.some((key) => settings.has(key));
    for (const [name, { key }] of settings) {
      if (keys.has(name) && !merges && topLevelKeys.has(name)) {
        const advice =
          "Give this part the merge type `list(append)+dict(no_replace,recurse_list)+str()`, or let `frostmoln_cloudinit_config` build one document.";
        const detail = `\`${name}\` replaces that of an earlier part whole. ${advice}`;
        yield { source, line: key.line, summary: "Two cloud-config parts set the same key", detail };
      }
      keys.add(name);
    }
  }
  yield* checkLogins(roots, hasSshKeys);
}
