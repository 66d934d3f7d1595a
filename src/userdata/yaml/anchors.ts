import { limits, MIB } from "../limits";
import { type Cursor, isBlank, peek, skipSpaces, take, YamlError } from "./cursor";
import type { YamlNode } from "./node";

/** Shared by the documents of one rendering. */
export interface AliasBudget {
  spent: number;
}

/** A cursor that knows how large and how deep the document would be with its aliases written out. */
export interface Reader extends Cursor {
  readonly anchors: Map<string, { node: YamlNode; size: number; height: number }>;
  readonly budget: AliasBudget;
  readonly path: (string | number)[];
  size: number;
  deepest: number;
}

export interface Properties {
  anchor?: string;
  tag?: string;
}

const NODE_BYTES = 8;
const NAME = /[&*][\w-]+/y;
const TAG = /!<[^>\s]*>|![\w\-;/?:@&=+$,.!~*'()[\]%]*/y;

export function counted<T extends YamlNode>(reader: Reader, node: T): T {
  reader.size += NODE_BYTES + (node.kind === "scalar" ? node.text.length : 0);
  return node;
}

/** Reads the child at `step` of the collection being read. */
export function nested(reader: Reader, step: string | number, read: () => YamlNode): YamlNode {
  reach(reader, reader.path.push(step));
  const node = read();
  reader.path.pop();
  return node;
}

function reach(reader: Reader, depth: number): void {
  reader.deepest = Math.max(reader.deepest, depth);
  if (depth <= limits.nesting) return;
  throw new YamlError(
    reader.line,
    `The nesting is deeper than the limit of ${limits.nesting} levels. Flatten it.`,
    "limit",
  );
}

export function readProperties(reader: Reader): Properties | undefined {
  let properties: Properties | undefined;
  for (;;) {
    if (peek(reader) === "&" && !properties?.anchor) properties = { ...properties, anchor: readName(reader) };
    else if (peek(reader) === "!" && !properties?.tag) properties = { ...properties, tag: readTag(reader) };
    else return properties;
    skipSpaces(reader);
  }
}

function readTag(reader: Reader): string {
  const tag = take(reader, TAG).replace(/^!<tag:yaml\.org,2002:(.*)>$/, "!!$1");
  if (isBlank(peek(reader))) return tag;
  throw new YamlError(reader.line, "A value starts with `!`, which YAML reads as a tag. Put it in quotes.");
}

function readName(reader: Reader): string {
  const name = take(reader, NAME).slice(1);
  if (name && (isBlank(peek(reader)) || "?:,]}%@`".includes(peek(reader)))) return name;
  throw new YamlError(reader.line, "A value starts with `&` or `*` but is no anchor or alias. Put it in quotes.");
}

export function withProperties(reader: Reader, properties: Properties | undefined, read: () => YamlNode): YamlNode {
  if (!properties) return read();
  const { size, deepest } = reader;
  reader.deepest = reader.path.length;
  const node = read();
  if (properties.tag) node.tag = properties.tag;
  if (properties.anchor) {
    node.anchored = true;
    const height = reader.deepest - reader.path.length;
    reader.anchors.set(properties.anchor, { node, size: reader.size - size, height });
  }
  reader.deepest = Math.max(reader.deepest, deepest);
  return node;
}

export function readAlias(reader: Reader): YamlNode {
  const { line } = reader;
  const anchor = reader.anchors.get(readName(reader));
  if (!anchor) {
    throw new YamlError(
      line,
      "An alias names no earlier, finished anchor. Define the anchor first, or quote the value.",
    );
  }
  reach(reader, reader.path.length + anchor.height);
  reader.size += anchor.size;
  reader.budget.spent += anchor.size;
  if (reader.budget.spent > limits.aliasBytes) {
    const limit = `${limits.aliasBytes / MIB} MiB`;
    throw new YamlError(line, `The aliases expand past the limit of ${limit}. Use fewer aliases of aliases.`, "limit");
  }
  return { ...anchor.node, line, aliased: true };
}
