const MAX_SHOWN = 1000;
/** A stretch this long that also stands in a secret is taken for a quotation of it. */
const QUOTATION = 12;

/** Makes a server's text fit to show: on one line, of bounded length, and with no secret or piece of one. */
export function redact(text: string, secrets: readonly string[]): string {
  const shown = text.slice(0, MAX_SHOWN);
  const hidden = new Uint8Array(shown.length);
  for (const secret of secrets.filter(Boolean).flatMap(spellings)) {
    const width = Math.min(QUOTATION, secret.length);
    for (let start = 0; start < shown.length && start + width <= text.length; start++) {
      if (secret.includes(text.slice(start, start + width))) hidden.fill(1, start, start + width);
    }
  }
  const masked = shown.split("").map((char, at) => (hidden[at] ? (hidden[at - 1] ? "" : "[redacted]") : char));
  return `${masked.join("").replace(/\s+/g, " ").trim()}${text.length > MAX_SHOWN ? "…" : ""}`;
}

const spellings = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  Buffer.from(secret).toString("base64"),
];

export const asSentence = (text: string): string => (/[.!?…]$/.test(text) ? text : `${text}.`);
