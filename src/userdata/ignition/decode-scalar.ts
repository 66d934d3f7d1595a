import { isStandardBase64 } from "../base64";
import type { YamlScalar } from "../yaml/node";
import type { ScalarShape } from "./fields";

const WORDS = /^(?:y|Y|yes|Yes|YES|on|On|ON|n|N|no|No|NO|off|Off|OFF)$/;
const BOOLEANS = /^(?:true|True|TRUE|false|False|FALSE)$/;

/** The field's type decides what a scalar's text means. Undefined means that it cannot be of that type. */
export function decodeScalar(kind: ScalarShape["kind"], node: YamlScalar, legacy: boolean): unknown {
  const { text, tag } = node;
  if (tag === "!!binary") {
    const packed = text.replaceAll(/[\r\n]/g, "");
    if (!isStandardBase64(packed)) return undefined;
    if (kind === "bytes") return Buffer.from(packed, "base64");
    return kind === "string" ? Buffer.from(packed, "base64").toString() : undefined;
  }
  if (kind === "string") return text;
  if (kind === "bytes") return Buffer.from(text);
  const untyped = node.plain && tag !== "!!str";
  if (kind === "integer")
    return untyped || tag === "!!int" || tag === "!!float" ? parseInteger(text, legacy) : undefined;
  const valid = untyped || tag === "!!bool" ? WORDS.test(text) || BOOLEANS.test(text) : !legacy && WORDS.test(text);
  return valid ? /^(?:t|y|on)/i.test(text) : undefined;
}

function parseInteger(text: string, legacy: boolean): number | undefined {
  const [, sign, digits = ""] = /^([-+]?)(.*)$/.exec(text.replaceAll("_", "")) ?? [];
  let value = Number.NaN;
  if (/^0[0-7]+$/.test(digits)) value = Number.parseInt(digits, 8);
  else if (/^0(?:x[\da-f]+|o[0-7]+|b[01]+)$/i.test(digits)) value = Number(digits);
  else if (/^(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i.test(digits) && !(legacy && /^\d+e/i.test(digits))) {
    value = Math.trunc(Number(digits));
  }
  if (text.startsWith("_") || !Number.isSafeInteger(value)) return undefined;
  return sign === "-" ? 0 - value : value;
}

export function explainScalar(kind: ScalarShape["kind"], node: YamlScalar): string {
  if (node.tag === "!!binary")
    return "`!!binary` takes padded base64 with no spaces, as `base64encode` gives, in a text field.";
  const expected = kind === "integer" ? "an integer, such as `0644` or `420`" : "`true` or `false`";
  return node.plain ? `Write ${expected}.` : `It is a quoted string. Write ${expected}, without quotes.`;
}
