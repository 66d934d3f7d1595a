interface Located {
  source: string;
  line: number;
  /** Without the `tag:yaml.org,2002:` prefix: `!!binary`. */
  tag?: string;
  anchored?: boolean;
  /** The node stands here through an alias. */
  aliased?: boolean;
}

/** Text only: what `0755` or `no` means is for the reader of each field to say. */
export interface YamlScalar extends Located {
  kind: "scalar";
  text: string;
  plain: boolean;
  /** It is empty, and a comment such as `#word` stands in its place. */
  commentedOut?: boolean;
}

export interface YamlList extends Located {
  kind: "list";
  items: YamlNode[];
}

export interface YamlEntry {
  key: YamlNode;
  value: YamlNode;
}

/** Entries as written, with repeated keys and `<<`. */
export interface YamlMap extends Located {
  kind: "map";
  entries: YamlEntry[];
}

export type YamlNode = YamlScalar | YamlList | YamlMap;

const NULLS = new Set(["", "~", "null", "Null", "NULL"]);

export const isNull = (node: YamlNode): boolean =>
  node.kind === "scalar" &&
  (node.tag === "!!null" || (node.plain && node.tag !== "!!str" && node.text.length <= 4 && NULLS.has(node.text)));

export const textOf = (node: YamlNode | undefined): string =>
  node?.kind === "scalar" && !isNull(node) ? node.text : "";

export const itemsOf = (node: YamlNode | undefined): YamlNode[] => (node?.kind === "list" ? node.items : []);

export const isMergeKey = (key: YamlNode): boolean => key.kind === "scalar" && key.plain && key.text === "<<";

export const mergedMaps = (value: YamlNode): YamlNode[] => (value.kind === "list" ? value.items : [value]);

/** A mapping by key. The last of a repeated key counts, and own keys beat those merged in with `<<`. */
export function entriesOf(node: YamlNode | undefined): Map<string, YamlEntry> {
  const entries = new Map<string, YamlEntry>();
  if (node?.kind !== "map") return entries;
  for (const entry of node.entries) {
    if (!isMergeKey(entry.key)) entries.set(textOf(entry.key), entry);
    else {
      for (const merged of mergedMaps(entry.value)) {
        for (const [name, inherited] of entriesOf(merged)) if (!entries.has(name)) entries.set(name, inherited);
      }
    }
  }
  return entries;
}

export const childOf = (node: YamlNode | undefined, key: string): YamlNode | undefined =>
  entriesOf(node).get(key)?.value;

/** Each key that a mapping writes again, with its first use. */
export function repeatedKeys(map: YamlMap): { key: YamlNode; first: YamlNode }[] {
  if (map.entries.length < 2) return [];
  const seen = new Map<string, YamlNode>();
  const repeated = [];
  for (const { key } of map.entries) {
    const first = seen.get(textOf(key));
    if (first) repeated.push({ key, first });
    else seen.set(textOf(key), key);
  }
  return repeated;
}
