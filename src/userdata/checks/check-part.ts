import { CLOUD_CONFIG, JINJA, SCRIPT, sniffType } from "../cloud-init/formats";
import type { Part } from "../cloud-init/part";
import { readCloudConfig } from "../cloud-init/read-cloud-config";
import { type Problem, UserDataError } from "../problem";
import type { AliasBudget } from "../yaml/anchors";
import type { YamlMap } from "../yaml/node";
import { checkCloudConfig } from "./check-cloud-config";
import { checkScriptStart, explainUnknownStart, firstTextLine } from "./check-start";

/** Checks a whole document or one part of a message, and returns its settings if it is a cloud-config. */
export function* checkPart(
  { source, type, content }: Pick<Part, "source" | "type" | "content">,
  budget: AliasBudget,
): Generator<Problem, YamlMap | undefined> {
  if (content.trim() === "") return undefined;
  if (type === "text/plain") yield { source, ...explainUnknownStart(content) };
  if (type.startsWith(SCRIPT)) yield* checkScriptStart(content).map((mistake) => ({ source, ...mistake }));
  if (type === JINJA && sniffType(content) === JINJA) {
    const template = content.trimStart().replace(/^.*/, "");
    if (!sniffType(template) && !/^\s*\{[%{#]/.test(template)) {
      const detail =
        "cloud-init skips what it renders. Put `#cloud-config` or a `#!` line right after `## template: jinja`.";
      yield { source, line: firstTextLine(content) + 1, summary: "The Jinja template has no header", detail };
    }
  }
  if (type !== CLOUD_CONFIG) return undefined;
  try {
    const { root, warnings } = readCloudConfig(content, source, budget);
    yield* warnings;
    yield* checkCloudConfig(root);
    return root;
  } catch (error) {
    if (!(error instanceof UserDataError)) throw error;
    for (const problem of error.problems) {
      const effect = error.pastLimit
        ? "The rest is not checked."
        : "As it is, cloud-init drops the whole document, users and keys included.";
      yield { ...problem, path: undefined, detail: `${problem.detail} ${effect}` };
    }
    return undefined;
  }
}
