/** How a part starts, and the MIME type that cloud-init gives it. The longest start comes first. */
const STARTS = [
  ["#cloud-config-archive", "text/cloud-config-archive"],
  ["#cloud-config-jsonp", "text/cloud-config-jsonp"],
  ["## template: jinja", "text/jinja2"],
  ["#cloud-boothook", "text/cloud-boothook"],
  ["#cloud-config", "text/cloud-config"],
  ["#include-once", "text/x-include-once-url"],
  ["#part-handler", "text/part-handler"],
  ["#include", "text/x-include-url"],
  ["#!", "text/x-shellscript"],
] as const;

export const CLOUD_CONFIG = "text/cloud-config";
export const SCRIPT = "text/x-shellscript";
export const JINJA = "text/jinja2";

export const contentTypes: readonly string[] = [
  ...STARTS.map(([, type]) => type),
  ...["boot", "instance", "once"].map((frequency) => `${SCRIPT}-per-${frequency}`),
  "text/plain",
];

/** The type that cloud-init reads from a text's start. It skips whitespace, but not a byte order mark. */
export function sniffType(text: string): string | undefined {
  const start = text
    .slice(text.search(/[^ \t\r\n\f\v]|$/))
    .slice(0, 32)
    .toLowerCase();
  return STARTS.find(([prefix]) => start.startsWith(prefix))?.[1];
}

/** The type that decides what happens to a part. Two declared types give way to what the content says. */
export function effectiveType(content: string, declared = "text/plain"): string {
  const type = declared.replace(/;.*/s, "").trim().toLowerCase() || "text/plain";
  return type === "text/plain" || type === SCRIPT ? (sniffType(content) ?? type) : type;
}

/** Whether cloud-init parses the text as a MIME message. */
export const takesMimePath = (text: string): boolean =>
  /mime-version:/i.test(Buffer.from(text.slice(0, 4096)).toString("latin1", 0, 4096));
