import { type TextSearch, textSearch } from "./text-search";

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

/** One character for each byte, since output need not be UTF-8 and may be cut inside a character. */
const asBytes = (text: string) => Buffer.from(text).toString("latin1");

const searches = new WeakMap<readonly Secret[], TextSearch<Secret>>();

function searchFor(secrets: readonly Secret[]): TextSearch<Secret> {
  const search =
    searches.get(secrets) ?? textSearch(secrets.map(({ text, label }) => ({ text: asBytes(text), label })));
  searches.set(secrets, search);
  return search;
}

/** Passes a stream on with labels in place of secrets. It holds back only what may be the start of one. */
export function masker(secrets: readonly Secret[], pass: (chunk: Buffer) => void): Masker {
  if (secrets.length === 0) return { push: pass, flush() {} };
  const search = searchFor(secrets);
  let state = search.start;
  /** Positions in the stream: the end of what was read, and of what was passed on or replaced. */
  let [read, done] = [0, 0];
  /** Secrets that were found and not yet replaced, in order. They may overlap, but none lies within another. */
  const found: { at: number; end: number; label: string }[] = [];

  /** Passes on what comes before `limit`. The stream so far ends in `held` and then `fresh`. */
  function release(held: string, fresh: string, limit: number): void {
    const part = (text: string, begins: number, end: number) =>
      text.slice(Math.max(0, done - begins), Math.max(0, end - begins));
    const freshAt = read - fresh.length;
    const upTo = (end: number) => part(held, freshAt - held.length, end) + part(fresh, freshAt, end);
    const undecided = found.findIndex(({ at }) => at >= limit);
    let masked = "";
    for (const { at, end, label } of found.splice(0, undecided < 0 ? found.length : undecided)) {
      masked += upTo(at) + asBytes(label);
      done = end;
    }
    masked += upTo(limit);
    done = Math.max(done, limit);
    if (masked) pass(Buffer.from(masked, "latin1"));
  }

  return {
    push(chunk) {
      const held = state.unfinished;
      for (const byte of chunk) {
        state = search.next(state, byte);
        read++;
        if (!state.match) continue;
        const at = read - state.match.text.length;
        while ((found.at(-1)?.at ?? -1) >= at) found.pop();
        found.push({ at, end: read, label: state.match.label });
      }
      release(held, chunk.toString("latin1"), read - state.unfinished.length);
    },
    flush() {
      release(state.unfinished, "", read);
      state = search.start;
    },
  };
}

export function mask(text: string, secrets: readonly Secret[]): string {
  const chunks: Buffer[] = [];
  const stream = masker(secrets, (chunk) => chunks.push(chunk));
  stream.push(Buffer.from(text));
  stream.flush();
  return String(Buffer.concat(chunks));
}
