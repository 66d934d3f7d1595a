import { type Problem, problemAt, UserDataError } from "../problem";
import type { AliasBudget } from "../yaml/anchors";
import { describeCommentedValue, describeLostValue } from "../yaml/lost-value";
import { isMergeKey, isNull, mergedMaps, repeatedKeys, textOf, type YamlMap, type YamlNode } from "../yaml/node";
import { readYaml } from "../yaml/read-yaml";
import { topLevelKeys } from "./known-keys";

const TAGS = /^!(?:!(?:null|bool|int|float|binary|timestamp|omap|pairs|set|str|seq|map|python\/unicode))?$/;

/** Reads a cloud-config as cloud-init does. It throws where cloud-init would drop the whole document. */
export function readCloudConfig(
  text: string,
  source: string,
  budget?: AliasBudget,
): { root: YamlMap; warnings: Problem[] } {
  const refuse = (line: number, summary: string, detail: string) =>
    new UserDataError([{ source, line, summary, detail }]);
  const { root, secondDocumentLine, cutTexts } = readYaml(text, {
    source,
    dialect: "python",
    rootKeys: topLevelKeys,
    budget,
  });
  if (secondDocumentLine) {
    throw refuse(
      secondDocumentLine,
      "The cloud-config has a second YAML document",
      "Remove the `---` and join the two.",
    );
  }
  if (isNull(root)) return { root: { kind: "map", source, line: 1, entries: [] }, warnings: [] };
  if (root.kind !== "map") {
    throw refuse(root.line, "The cloud-config is not a mapping", "Put its content under keys such as `runcmd:`.");
  }

  const warnings: Problem[] = [...cutTexts];
  const visit = (node: YamlNode): void => {
    if (node.aliased) return;
    if (node.tag && !TAGS.test(node.tag)) {
      throw refuse(node.line, "Invalid YAML", "A value starts with `!`, which YAML reads as a tag. Put it in quotes.");
    }
    const lost = node.tag === "!!python/unicode" ? undefined : describeLostValue(node);
    const detail = lost ?? describeCommentedValue(node);
    if (detail) {
      const problem = problemAt(node, "A value needs quotes", detail);
      warnings.push(lost ? problem : { ...problem, advisory: true });
    }
    if (node.kind === "list") node.items.forEach(visit);
    if (node.kind !== "map") return;
    for (const { key, value } of node.entries) {
      if (key.kind !== "scalar") {
        const advice = "Quote the value that starts with a bracket, or start a template with `## template: jinja`.";
        throw refuse(key.line, "Invalid YAML", `A list or mapping is used as a key. ${advice}`);
      }
      if (isMergeKey(key) && mergedMaps(value).some(({ kind }) => kind !== "map")) {
        throw refuse(key.line, "Invalid YAML", "`<<` merges mappings only. Give it the alias of a mapping.");
      }
      visit(value);
    }
    for (const { key, first } of repeatedKeys(node)) {
      if (isMergeKey(key)) continue;
      const name = topLevelKeys.has(textOf(key)) ? `\`${textOf(key)}\`` : "The key";
      const detail = `${name} is already set on line ${first.line}, and only the last one counts. Join the two.`;
      warnings.push({ source, line: key.line, summary: "A cloud-config key is repeated", detail });
    }
  };
  visit(root);
  return { root, warnings };
}

export const isTrue = (node: YamlNode | undefined): boolean => /^(?:true|yes|on|1)$/i.test(textOf(node));
