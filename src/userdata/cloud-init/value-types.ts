import { isNull, type YamlNode, type YamlScalar } from "../yaml/node";

// How YAML 1.1, which cloud-init reads, gives a type to text with no quotes.
const BOOLEAN = /^(?:yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/;
const INTEGER = /^[-+]?(?:0b[01_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*|0x[\da-fA-F_]+)$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const DATE =
  /^(?:\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]| +)\d\d?:\d\d:\d\d(?:\.\d*)?(?: *(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;

export type ValueType = "string" | "boolean" | "integer" | "number" | "date" | "bytes" | "null" | "list" | "map";

const UNTAGGED = [
  ["boolean", BOOLEAN],
  ["integer", INTEGER],
  ["number", FLOAT],
  ["date", DATE],
] as const;
const TAGGED = new Map<string, ValueType>([
  ["!!str", "string"],
  ["!!null", "null"],
  ["!!bool", "boolean"],
  ["!!int", "integer"],
  ["!!float", "number"],
  ["!!timestamp", "date"],
  ["!!binary", "bytes"],
  ["!!seq", "list"],
  ["!!omap", "list"],
  ["!!pairs", "list"],
  ["!!map", "map"],
  ["!!set", "map"],
]);

export function typeOf(node: YamlNode): ValueType {
  if (node.kind !== "scalar") return node.kind;
  if (isNull(node)) return "null";
  const tagged = TAGGED.get(node.tag ?? "");
  if (tagged || !node.plain || node.text.length >= 256) return tagged ?? "string";
  return UNTAGGED.find(([, pattern]) => pattern.test(node.text))?.[0] ?? "string";
}

/** Whether the node is a string, and not a boolean, a number, a date or null. */
export const isText = (node: YamlNode): boolean => (!node.tag || node.tag === "!!str") && typeOf(node) === "string";

/** Why cloud-init's YAML reader fails on a value whose syntax is right, and the cure. */
export function whyUnreadable(node: YamlNode): string | undefined {
  const tagged = TAGGED.get(node.tag ?? "");
  if (tagged) {
    const isCollection = tagged === "list" || tagged === "map";
    const fits = node.kind === "scalar" ? !isCollection && converts(node, tagged) : tagged === node.kind;
    return fits ? undefined : `The value is not what its tag \`${node.tag}\` says. Mend it, or remove the tag.`;
  }
  if (node.kind !== "scalar" || !node.plain) return undefined;
  if (node.text === "=" || node.text === "<<") return "YAML reserves a lone `=` or `<<`. Put it in quotes.";
  const type = typeOf(node);
  if (converts(node, type)) return undefined;
  return `YAML takes the value for a ${type === "date" ? "date" : "number"}, and it is not a valid one. Put it in quotes.`;
}

function converts({ text }: YamlScalar, type: ValueType): boolean {
  const bare = () => text.replaceAll("_", "").trim();
  if (type === "boolean") return BOOLEAN.test(text.toLowerCase());
  if (type === "integer") return INTEGER.test(bare()) || /^[-+]?(?:0o[0-7]+|[1-9]\d*(?::\d+)+)$/.test(bare());
  if (type === "number") return /^[-+]?(?:\.?(?:inf|nan)|[\d:.]+(?:e[-+]?\d+)?)$/i.test(bare());
  if (type === "date") return isRealDate(text);
  if (type !== "bytes") return true;
  // Python skips what is not base64, but wants the padding.
  const digits = text.replaceAll(/[^A-Za-z\d+/]/g, "").length % 4;
  return /^[\0-\x7f]*$/.test(text) && (digits === 0 || (digits > 1 && /=/.test(text)));
}

function isRealDate(text: string): boolean {
  const parts = /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt ]+(\d+):(\d+):(\d+)(?:[\d. ]*[-+](\d+))?|$)/.exec(text) ?? [];
  const [, year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0, zone = 0] = parts.map((part) =>
    Number(part ?? 0),
  );
  const exists = year > 0 && month <= 12 && new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
  return exists && hour < 24 && minute < 60 && second < 60 && zone < 24;
}
