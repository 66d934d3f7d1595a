const MAX_SHOWN = 1000;
/** A stretch this long that also stands in a secret is taken for a quotation of it. */
const QUOTATION = 12;

/** A server's text, on one line and of bounded length. */
export const excerpt = (text: string): string =>
  `${text.slice(0, MAX_SHOWN).replace(/\s+/g, " ").trim()}${text.length > MAX_SHOWN ? "…" : ""}`;

/** Hides each secret, and each stretch of `quotation` characters from one. */
export function mask(text: string, secrets: readonly string[], quotation = QUOTATION): string {
  const hidden = new Uint8Array(text.length);
  for (const secret of new Set(secrets.filter(Boolean).flatMap(spellings))) {
    const width = Math.min(quotation, secret.length);
    const inText = new Set(Array.from(hidden, (_, at) => text.slice(at, at + width)));
    const quoted = new Set<string>();
    for (let at = 0; at + width <= secret.length; at++) {
      if (inText.has(secret.slice(at, at + width))) quoted.add(secret.slice(at, at + width));
    }
    for (const at of hidden.keys()) if (quoted.has(text.slice(at, at + width))) hidden.fill(1, at, at + width);
  }
  return text.replace(/./gs, (char, at: number) => (hidden[at] ? (hidden[at - 1] ? "" : "[redacted]") : char));
}

/** An excerpt without any secret or piece of one. A secret that begins within the excerpt is seen whole. */
export const redact = (text: string, secrets: readonly string[]): string =>
  excerpt(mask(text.slice(0, MAX_SHOWN + QUOTATION), secrets));

const spellings = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  Buffer.from(secret).toString("base64"),
];

export const asSentence = (text: string): string => (/[.!?…]$/.test(text) ? text : `${text}.`);
