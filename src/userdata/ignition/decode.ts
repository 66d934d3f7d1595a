import { limits } from "../limits";
import { nearest } from "../nearest";
import { showKey } from "../problem";
import { describeCommentedValue, describeLostValue } from "../yaml/lost-value";
import {
  entriesOf,
  isMergeKey,
  isNull,
  mergedMaps,
  repeatedKeys,
  textOf,
  type YamlMap,
  type YamlNode,
} from "../yaml/node";
import type { YamlDocument } from "../yaml/read-yaml";
import { decodeScalar, explainScalar } from "./decode-scalar";
import { type ObjectField, type ObjectShape, PLACE, type Place, type Shape, type Values } from "./fields";
import type { Report, Site } from "./report";

export interface Decoding {
  /** Container Linux Config is read by an older YAML library than Butane. */
  legacy: boolean;
  /** Why this document cannot use a field of the tree, if it cannot. */
  unavailable(field: Shape): string | undefined;
  /** The advice for keys of the other format, by the key or by `owner.key`. */
  foreignKeys: ReadonlyMap<string, string>;
}

type Path = Place["path"];

const site = (node: YamlNode, path: Path): Site => [{ [PLACE]: { node, path } }];

export function decode<T>(shape: ObjectField<T>, document: YamlDocument, decoding: Decoding, report: Report): T {
  const { legacy } = decoding;
  const strayKeyLines = new Set(document.cutTexts.map(({ strayKeyLine }) => strayKeyLine));
  report.warnings.push(...document.cutTexts);

  function decodeValue(field: Shape, node: YamlNode, path: Path): unknown {
    let advice: string;
    if (field.kind === "object") {
      if (node.kind === "map") return decodeObject(field, node, path);
      advice = `Write a mapping, with keys such as \`${keysOf(field)[0]}\`.`;
    } else if (field.kind === "list") {
      if (node.kind === "list")
        return node.items
          .map((item, index) => decodeItem(field.item, item, [...path, index]))
          .filter((item) => item !== undefined);
      advice = "Write a list: start each item with `- `.";
    } else if (node.kind === "scalar") {
      const value = decodeScalar(field.kind, node, legacy);
      if (value !== undefined) return value;
      advice = explainScalar(field.kind, node);
    } else
      advice = `Write one ${field.kind === "bytes" ? "string" : field.kind}. Text with a bracket or \`: \` in it needs quotes.`;
    report.error(site(node, path), "A value has the wrong type", advice);
    return undefined;
  }

  /** Reports a value whose start YAML took for syntax, and says whether that is an error. */
  function isLost(field: Shape, node: YamlNode, path: Path): boolean {
    const lost = describeLostValue(node);
    const commented = field.kind === "string" || field.kind === "bytes" ? describeCommentedValue(node) : undefined;
    if (lost) report.error(site(node, path), "A value needs quotes", lost);
    else if (commented) report.warn(site(node, path), "A value needs quotes", commented);
    return lost !== undefined;
  }

  function decodeItem(field: Shape, node: YamlNode, path: Path): unknown {
    if (isLost(field, node, path)) return undefined;
    if (!isNull(node)) return decodeValue(field, node, path);
    if (!legacy) return undefined;
    return field.kind === "object" ? { [PLACE]: { node, path } } : "";
  }

  function decodeObject(owner: ObjectShape, node: YamlMap, path: Path): Values {
    checkKeys(node, path);
    if (node.aliased && !legacy) {
      report.warn(
        site(node, path),
        "A mapping is an alias",
        "It works, but Butane warns of it. Write the mapping out.",
      );
    }
    const values: Values = { [PLACE]: { node, path } };
    for (const [name, { key, value }] of entriesOf(node)) {
      const field = owner.fields.get(name);
      if (!field || field.derived || decoding.unavailable(field)) warnOfUnknown(owner, key, [...path, name]);
      else if (isLost(field, value, [...path, name])) continue;
      else if (!isNull(value)) values[name] = decodeValue(field, value, [...path, name]);
      else if (field.kind === "object" && !legacy) {
        report.warn(site(key, [...path, name]), "A section is empty", "Indent its keys under it, or remove it.");
      }
    }
    return values;
  }

  function checkKeys(node: YamlMap, path: Path): void {
    if (!legacy) refuseRepeatedKeys(node, path, report);
    for (const { key, value } of node.entries) {
      if (key.kind !== "scalar")
        report.error(site(key, path), "A key is not text", "Quote the value that starts with a bracket.");
      if (!isMergeKey(key)) continue;
      const at = site(key, [...path, "<<"]);
      if (mergedMaps(value).some(({ kind }) => kind !== "map")) {
        report.error(at, "`<<` merges mappings only", "Give it the alias of a mapping, or a list of them.");
      }
      report.warn(
        at,
        "The merge key `<<` is used",
        "It works, but the original tools warn of it as an unknown key. Write the keys out.",
      );
    }
  }

  function keysOf({ fields }: ObjectShape): string[] {
    return [...fields].filter(([, field]) => !field.derived && !decoding.unavailable(field)).map(([name]) => name);
  }

  function warnOfUnknown(owner: ObjectShape, key: YamlNode, path: Path): void {
    if (strayKeyLines.has(key.line) || report.warnings.length >= limits.reportedProblems) return;
    const name = textOf(key);
    const field = owner.fields.get(name);
    const meant = nearest(name, keysOf(owner));
    const advice =
      (field && decoding.unavailable(field)) ??
      decoding.foreignKeys.get(
        path
          .filter((step) => typeof step === "string")
          .slice(-2)
          .join("."),
      ) ??
      (meant ? `Did you mean \`${meant}\`?` : `Check its indentation. The keys here are ${keysOf(owner).join(", ")}.`);
    const summary = showKey(name) === name ? `Unknown key \`${name}\`` : "Unknown key";
    report.warn(
      site(key, path),
      summary,
      `It is ignored, with all that is under it. ${advice}${document.interpolationHint(key.line)}`,
    );
  }

  const values = document.root.kind === "map" ? decodeObject(shape, document.root, []) : {};
  report.stopOnErrors();
  return values as T; // decodeObject follows the same shape that T comes from
}

export function refuseRepeatedKeys(node: YamlMap, path: Path, report: Report): void {
  for (const { key, first } of repeatedKeys(node)) {
    report.error(
      site(key, [...path, textOf(key)]),
      "A key is repeated",
      `It is already set on line ${first.line}. Join the two.`,
    );
  }
}
