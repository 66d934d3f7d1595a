import { counted, nested, type Reader, readAlias, readProperties, withProperties } from "./anchors";
import { atDocumentEnd, atIndicator, peek, skipToToken, YamlError } from "./cursor";
import { readPlainScalar, readQuotedScalar } from "./inline-scalar";
import type { YamlEntry, YamlNode, YamlScalar } from "./node";

export const scalar = (reader: Reader, line: number, text = "", plain = true): YamlScalar =>
  counted(reader, { kind: "scalar", source: reader.source, line, text, plain });

/** Reads anything that is not laid out by indentation. Where no value starts, that is an empty one. */
export function readInline(reader: Reader, parent: number, inBrackets: boolean): YamlNode {
  const { line } = reader;
  const char = peek(reader);
  if (char === "*") return readAlias(reader);
  if (char === '"' || char === "'") return scalar(reader, line, readQuotedScalar(reader), false);
  if (char === "[" || char === "{") return readBrackets(reader);
  if (char === "" || (inBrackets && ",:]}".includes(char))) return scalar(reader, line);
  if (",]}&!|>%@`".includes(char) || ("-?:".includes(char) && atIndicator(reader, char))) {
    throw new YamlError(line, "A value starts with a character that YAML reserves. Put the value in quotes.");
  }
  return scalar(reader, line, readPlainScalar(reader, parent, inBrackets));
}

function readBrackets(reader: Reader): YamlNode {
  const { source, line } = reader;
  const closer = peek(reader) === "[" ? "]" : "}";
  const items: YamlNode[] = [];
  const entries: YamlEntry[] = [];
  do {
    reader.at++;
    skipToToken(reader, true);
    if (peek(reader) === closer) break;
    if (",:".includes(peek(reader))) throw unclosed(reader, line, closer);
    const explicit = peek(reader) === "?";
    if (explicit) reader.at++;
    const key = readMember(reader, items.length);
    const hasValue = peek(reader) === ":";
    if (hasValue && !explicit && reader.line > key.line) throw unclosed(reader, line, closer);
    if (closer === "]" && !hasValue && !explicit) {
      items.push(key);
      continue;
    }
    if (hasValue) reader.at++;
    const entry = { key, value: hasValue ? readMember(reader, items.length) : scalar(reader, key.line) };
    if (closer === "}") entries.push(entry);
    else items.push(counted(reader, { kind: "map", source, line: key.line, entries: [entry] }));
  } while (peek(reader) === ",");
  if (peek(reader) !== closer) throw unclosed(reader, line, closer);
  reader.at++;
  return counted(
    reader,
    closer === "]" ? { kind: "list", source, line, items } : { kind: "map", source, line, entries },
  );
}

function readMember(reader: Reader, index: number): YamlNode {
  skipToToken(reader, true);
  const properties = readProperties(reader);
  skipToToken(reader, true);
  const read = () => (atDocumentEnd(reader) ? scalar(reader, reader.line) : readInline(reader, -1, true));
  const node = nested(reader, index, () => withProperties(reader, properties, read));
  skipToToken(reader, true);
  return node;
}

const unclosed = (reader: Reader, opened: number, closer: string) =>
  new YamlError(
    atDocumentEnd(reader) ? opened : reader.line,
    `The bracket opened on line ${opened} lacks an item, a comma or its \`${closer}\`. Add what is missing, and quote any item that has one of \`?,:[]{}\` in it.`,
  );
