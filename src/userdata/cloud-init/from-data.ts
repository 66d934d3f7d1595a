import { limits } from "../limits";
import { refuseOversize, UserDataError } from "../problem";
import type { YamlMap, YamlNode } from "../yaml/node";
import { writeCloudConfig } from "./write-cloud-config";

export type Data = null | string | number | boolean | readonly Data[] | ReadonlyMap<string, Data>;

const source = "the object";

/** Writes settings as a `#cloud-config` document. Keys that are null are left out. */
export function cloudConfigOf(settings: ReadonlyMap<string, Data>): string {
  const text = writeCloudConfig(mapNode(settings));
  refuseOversize(source, [text]);
  return text;
}

export function mapNode(data: ReadonlyMap<string, Data>, depth = 0): YamlMap {
  const entries = [...data]
    .filter(([, value]) => value !== null)
    .map(([key, value]) => ({ key: nodeOf(key, depth), value: nodeOf(value, depth + 1) }));
  return { kind: "map", source, line: 0, entries };
}

function nodeOf(data: Data, depth: number): YamlNode {
  if (depth > limits.nesting) {
    const detail = `The limit is ${limits.nesting} levels. Flatten it.`;
    throw new UserDataError([{ source, summary: "The nesting is too deep", detail }], true);
  }
  if (typeof data === "string") return { kind: "scalar", source, line: 0, text: data, plain: false };
  if (typeof data !== "object" || data === null) {
    // YAML 1.1 reads 1e21 as text, and 1.0e+21 as a number.
    return { kind: "scalar", source, line: 0, text: String(data).replace(/^(-?\d)e/, "$1.0e"), plain: true };
  }
  if ("get" in data) return mapNode(data, depth);
  return { kind: "list", source, line: 0, items: data.map((item) => nodeOf(item, depth + 1)) };
}
