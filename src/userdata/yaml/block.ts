import { counted, nested, type Properties, type Reader, readProperties, withProperties } from "./anchors";
import { readBlockScalar } from "./block-scalar";
import {
  atDocumentEnd,
  atIndicator,
  column,
  isBlank,
  peek,
  skipSpaces,
  skipToToken,
  startsLine,
  YamlError,
} from "./cursor";
import { readInline, scalar } from "./flow";
import { textOf, type YamlEntry, type YamlNode } from "./node";

const STRAY_COLON =
  "A colon and a space stand inside a value. Put the value in quotes, or indent the line like the keys beside it.";

/**
 * Reads a node laid out by indentation, whose owner is indented by `parent`. After a key, a collection may start only
 * on a new line, and a list may be indented as little as the key.
 */
export function readBlock(reader: Reader, parent: number, afterKey: boolean, above?: Properties): YamlNode {
  const ownerLine = reader.line;
  skipSpaces(reader);
  const commentedOut = peek(reader) === "#" && !isBlank(peek(reader, 1));
  skipToToken(reader);
  const { line } = reader;
  const indent = column(reader);
  const onNewLine = startsLine(reader);
  const dash = atIndicator(reader, "-");
  const mayAlign = (afterKey && dash) || atBlockScalar(reader);
  if (atDocumentEnd(reader) || (onNewLine && indent < parent + (mayAlign ? 0 : 1))) {
    return { ...scalar(reader, ownerLine), commentedOut };
  }

  const mayOpen = onNewLine || !afterKey;
  if (mayOpen && dash) return readList(reader, indent);
  if (mayOpen && atIndicator(reader, "?")) return readMap(reader, indent);
  const properties = readProperties(reader);
  if (properties && "#\n".includes(peek(reader))) {
    if ((above?.anchor && properties.anchor) || (above?.tag && properties.tag)) {
      throw new YamlError(line, "A value has two anchors or two tags. Remove one.");
    }
    return withProperties(reader, properties, () => readBlock(reader, parent, afterKey, { ...above, ...properties }));
  }
  if (atBlockScalar(reader)) {
    return withProperties(reader, properties, () =>
      scalar(reader, line, readBlockScalar(reader, parent, reader.path), false),
    );
  }
  const node = withProperties(reader, properties, () => readInline(reader, parent, false));
  skipSpaces(reader);
  if (!atIndicator(reader, ":")) return node;
  if (!mayOpen || reader.line > line) throw new YamlError(reader.line, STRAY_COLON);
  return readMap(reader, indent, node);
}

const atBlockScalar = (reader: Reader) => peek(reader) === "|" || peek(reader) === ">";

function readList(reader: Reader, indent: number): YamlNode {
  const { source, line } = reader;
  const items: YamlNode[] = [];
  do {
    reader.at++;
    items.push(nested(reader, items.length, () => readBlock(reader, indent, false)));
  } while (continues(reader, indent) && atIndicator(reader, "-"));
  return counted(reader, { kind: "list", source, line, items });
}

function readMap(reader: Reader, indent: number, firstKey?: YamlNode): YamlNode {
  const { source, line } = reader;
  const entries = [readEntry(reader, indent, firstKey)];
  while (continues(reader, indent)) entries.push(readEntry(reader, indent));
  return counted(reader, { kind: "map", source, line, entries });
}

function readEntry(reader: Reader, indent: number, known?: YamlNode): YamlEntry {
  const explicit = !known && atIndicator(reader, "?");
  if (explicit) reader.at++;
  const key =
    known ?? (explicit ? nested(reader, "?", () => readBlock(reader, indent, false)) : readKey(reader, indent));
  if (explicit && !(continues(reader, indent) && atIndicator(reader, ":"))) {
    return { key, value: scalar(reader, key.line) };
  }
  reader.at++;
  return { key, value: nested(reader, textOf(key), () => readBlock(reader, indent, !explicit)) };
}

function readKey(reader: Reader, indent: number): YamlNode {
  const { line } = reader;
  if (atIndicator(reader, "-")) {
    throw new YamlError(line, "A list item stands among keys. Indent it under the key that it belongs to.");
  }
  const key = withProperties(reader, readProperties(reader), () => readInline(reader, indent, false));
  skipSpaces(reader);
  if (reader.line === line && atIndicator(reader, ":")) return key;
  throw new YamlError(
    line,
    "The line stands among keys but is no `key: value`. Add the colon and a space, or indent it.",
  );
}

/** Whether the next token belongs to the collection at `indent`. */
function continues(reader: Reader, indent: number): boolean {
  skipToToken(reader);
  if (atDocumentEnd(reader)) return false;
  if (!startsLine(reader)) {
    throw new YamlError(reader.line, "Text follows a closing quote or bracket. Put the whole value in quotes.");
  }
  if (column(reader) > indent) {
    throw new YamlError(reader.line, "The indentation matches no line above. Align the line with its neighbours.");
  }
  return column(reader) === indent;
}
