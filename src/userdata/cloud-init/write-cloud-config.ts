import { unicodeEscapes } from "../unicode-escapes";
import { entriesOf, isNull, type YamlMap, type YamlNode, type YamlScalar } from "../yaml/node";
import { isText } from "./value-types";

// The platform and then cloud-init read this text, so it uses only forms that every YAML version reads alike.
// Changed user data replaces a machine: the layout must never change.

const BARE = /^[A-Za-z/][\w ./@+=,()-]*$/;
const WORD = /^(?:y|n|yes|no|on|off|true|false|null)$/i;
/** What YAML forbids, or takes for a line break or a byte order mark, and the accents that Terraform would normalise. */
const UNPRINTABLE = /[^\t\n -~\xa0-\u02ff\u0370-\u2027\u202a-\ufefe\uff00-\ufffd]/g;
/** Near the start, this makes cloud-init parse the document as mail. */
const MIME_HEADER = /(?<=mime-version):/gi;
/** A longer key must be marked with `?`. */
const MAX_KEY_LENGTH = 1000;

export function writeCloudConfig(root: YamlMap): string {
  const lines = ["#cloud-config"];

  /** `lead` is all that stands before the value on its first line. */
  function write(node: YamlNode, lead: string, indent: string): void {
    if (node.kind === "scalar") {
      lines.push(`${lead} ${scalarText(node, indent)}`);
      return;
    }
    const children =
      node.kind === "list" ? node.items.map((value) => ({ key: undefined, value })) : [...entriesOf(node).values()];
    const afterDash = lead.endsWith("-");
    if (children.length === 0) lines.push(`${lead} ${node.kind === "list" ? "[]" : "{}"}`.slice(lead ? 0 : 1));
    else if (lead && !afterDash) lines.push(lead);
    for (const [index, { key, value }] of children.entries()) {
      const start = index === 0 && afterDash ? `${lead} ` : indent;
      write(value, start + (key?.kind === "scalar" ? keyText(key, indent) : "-"), `${indent}  `);
    }
  }

  write(root, "", "");
  return `${lines.join("\n")}\n`;
}

function keyText(key: YamlScalar, indent: string): string {
  const text = /mime-version$/i.test(key.text) ? quoted(key.text) : scalarText(key);
  return text.length > MAX_KEY_LENGTH ? `? ${text}\n${indent}:` : `${text}:`;
}

function scalarText(node: YamlScalar, indent?: string): string {
  const { text, tag } = node;
  if (isNull(node)) return "null";
  if (!isText(node)) return tag && tag !== "!" ? `${tag} ${quoted(text)}` : text;
  if (BARE.test(text) && !WORD.test(text) && !text.endsWith(" ")) return text;
  const fitsBlock = /^\S/.test(text) && text.includes("\n") && !/\s\n$|[ \t]$/.test(text);
  if (indent === undefined || !fitsBlock || text.search(UNPRINTABLE) >= 0 || text.search(MIME_HEADER) >= 0)
    return quoted(text);
  const body = text.replace(/\n$/, "").replaceAll(/\n(?!\n)/g, `\n${indent}`);
  return `${text.endsWith("\n") ? "|" : "|-"}\n${indent}${body}`;
}

const quoted = (text: string) =>
  JSON.stringify(text).replaceAll(UNPRINTABLE, unicodeEscapes).replaceAll(MIME_HEADER, unicodeEscapes);
