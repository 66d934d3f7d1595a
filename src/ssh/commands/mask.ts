/** A text that must not be shown, and what stands in for it. */
export interface Secret {
  text: string;
  label: string;
}

/** Shorter texts, such as "true" or a port, would garble the output and are hardly secrets. */
const SHORTEST = 6;

/** For a value that may be a secret: each of its lines that is long enough to be one. */
export const maybeSecret = (value: string, label: string): Secret[] =>
  [...new Set(value.split(/\r?\n/).map((line) => line.trim()))]
    .filter((text) => text.length >= SHORTEST)
    .map((text) => ({ text, label }));

/** For a value that is one: also the whole of it, however short. */
export const surelySecret = (value: string, label: string): Secret[] =>
  value.trim() ? [{ text: value.trim(), label }, ...maybeSecret(value, label)] : [];

export interface Masker {
  push(chunk: Buffer): void;
  flush(): void;
}

/** Passes a stream on with labels in place of secrets. It holds back only what may be the start of one. */
export function masker(secrets: readonly Secret[], pass: (chunk: Buffer) => void): Masker {
  const needles = secrets.map(({ text, label }) => ({ bytes: Buffer.from(text), label: Buffer.from(label) }));
  let held: Buffer = Buffer.alloc(0);
  /** How much of `held` a label already stands for. Secrets may overlap. */
  let covered = 0;
  const release = (limit: number) => {
    const matches = needles.flatMap(({ bytes, label }) => {
      const found = [];
      for (let at = held.indexOf(bytes); at >= 0 && at < limit; at = held.indexOf(bytes, at + 1)) {
        found.push({ at, end: at + bytes.length, label });
      }
      return found;
    });
    const parts = [];
    for (const { at, end, label } of matches.sort((a, b) => a.at - b.at || b.end - a.end)) {
      if (end <= covered) continue;
      parts.push(held.subarray(covered, at), label);
      covered = end;
    }
    const masked = Buffer.concat([...parts, held.subarray(covered, limit)]);
    held = held.subarray(limit);
    covered = Math.max(0, covered - limit);
    if (masked.length > 0) pass(masked);
  };
  return {
    push(chunk) {
      held = Buffer.concat([held, chunk]);
      release(needles.reduce((limit, { bytes }) => Math.min(limit, unfinishedAt(held, bytes)), held.length));
    },
    flush: () => release(held.length),
  };
}

/** Where the longest end of `text` begins that more bytes could make into `needle`. */
function unfinishedAt(text: Buffer, needle: Buffer): number {
  for (let at = Math.max(0, text.length - needle.length + 1); at < text.length; at++) {
    if (text[at] === needle[0] && needle.compare(text, at, text.length, 0, text.length - at) === 0) return at;
  }
  return text.length;
}

export function mask(text: string, secrets: readonly Secret[]): string {
  const chunks: Buffer[] = [];
  const stream = masker(secrets, (chunk) => chunks.push(chunk));
  stream.push(Buffer.from(text));
  stream.flush();
  return String(Buffer.concat(chunks));
}
