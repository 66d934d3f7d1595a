import { checkCloudConfig } from "../checks/check-cloud-config";
import { checkLogins } from "../checks/check-logins";
import { explainUnknownStart, unknownType } from "../checks/check-start";
import { firstProblems, type Problem, type Rendering, UserDataError } from "../problem";
import { childOf, itemsOf, textOf, type YamlEntry, type YamlMap, type YamlNode } from "../yaml/node";
import { CLOUD_CONFIG, contentTypes, SCRIPT } from "./formats";
import { type Data, mapNode } from "./from-data";
import { MERGE_KEYS, mergeRuleOf, mergeSettings } from "./merge-settings";
import type { Part } from "./part";
import { readCloudConfig } from "./read-cloud-config";
import { isText } from "./value-types";
import { writeCloudConfig } from "./write-cloud-config";

/** Joins the parts into one `#cloud-config`, the form that the platform's merge is known to keep. */
export function singleDocument(parts: readonly Part[]): Rendering {
  const settings = new Map<string, YamlEntry>();
  const budget = { spent: 0 };
  const warnings: Problem[] = [];
  const scripts: YamlMap[] = [];
  for (const part of parts.filter(({ content }) => content.trim() !== "")) {
    if (part.type === CLOUD_CONFIG || hasLateHeader(part)) {
      const read = readCloudConfig(part.content, part.source, budget);
      warnings.push(...firstProblems(read.warnings));
      mergeSettings(settings, read.root, mergeRuleOf(read.root, part.mergeType));
    } else {
      const script = scriptSettings(part, warnings);
      scripts.push(script);
      mergeSettings(settings, script);
    }
  }
  for (const script of scripts) restoreScript(settings, script);
  for (const key of MERGE_KEYS) settings.delete(key);
  const root: YamlMap = { kind: "map", source: "", line: 1, entries: [...settings.values()] };
  quoteOctalModes(root);
  return {
    text: writeCloudConfig(root),
    warnings: firstProblems([...warnings, ...firstProblems(checkCloudConfig(root)), ...checkLogins([root])]),
  };
}

/** The result gets its own header, so comments or `---` above a part's do no harm. */
function hasLateHeader({ type, content }: Part): boolean {
  const header = content.search(/^#cloud-config[ \t]*$/m);
  return type === "text/plain" && header > 0 && !/^(?!#|---|[ \t]*$)/m.test(content.slice(0, header));
}

/** A script becomes a file. `runcmd` runs it, unless it lies where cloud-init runs scripts of its frequency. */
function scriptSettings(part: Part, warnings: Problem[]): YamlMap {
  const { source, type, index, filename } = part;
  if (!type.startsWith(SCRIPT) || !contentTypes.includes(type)) throw new UserDataError([unsupported(part)]);
  // cloud-init does the same to a script part.
  let content = /^[^\n]*\r\n/.test(part.content) ? part.content.replaceAll("\r\n", "\n") : part.content;
  if (!content.startsWith("#!")) {
    content = `#!/bin/sh\n${content}`;
    warnings.push({
      source,
      line: 1,
      summary: "The script has no `#!` line",
      detail: "`#!/bin/sh` is added. Start it with the one that it needs.",
    });
  }
  const frequency = type.slice(SCRIPT.length + 1);
  const name = `${String(index + 1).padStart(3, "0")}-${filename?.replaceAll(/[^\w.-]/g, "_").slice(0, 100) || "script"}`;
  const path = frequency ? `/var/lib/cloud/scripts/${frequency}/${name}` : `/var/lib/cloud/parts/${name}`;
  const file = new Map(Object.entries({ path, permissions: "0700", content }));
  return {
    ...mapNode(new Map<string, Data>(Object.entries({ write_files: [file], runcmd: frequency ? null : [[path]] }))),
    source,
  };
}

/** A later part's merge type may replace a list, but a script runs whatever the other parts say. */
function restoreScript(settings: Map<string, YamlEntry>, script: YamlMap): void {
  const isKept = ({ key, value }: YamlEntry) =>
    itemsOf(value).every((item) => itemsOf(settings.get(textOf(key))?.value).includes(item));
  mergeSettings(settings, { ...script, entries: script.entries.filter((entry) => !isKept(entry)) });
}

function unsupported({ source, type, content }: Part): Problem {
  if (type === "text/plain") return { source, ...explainUnknownStart(content) };
  if (!contentTypes.includes(type)) return { source, ...unknownType(type) };
  const detail = "Only cloud-configs and scripts can be joined into one document. Set `mime = true`.";
  return { source, line: 1, summary: `A part of type ${type} needs MIME`, detail };
}

/** cloud-init's schema wants a string, and the platform's YAML might not read 0644 as octal. */
function quoteOctalModes(root: YamlNode): void {
  for (const file of itemsOf(childOf(root, "write_files"))) {
    const mode = childOf(file, "permissions");
    if (mode?.kind === "scalar" && !isText(mode) && /^0[0-7]+$/.test(mode.text)) mode.tag = "!!str";
  }
}
