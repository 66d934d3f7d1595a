// Seeded edits of valid samples, for fuzzing. SEED=N picks another sequence, and FUZZ=N makes it N times as long.
import fc from "fast-check";

export const fuzzing = (runs: number) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: runs * Number(process.env.FUZZ ?? 1),
});

const position = fc.noBias(fc.nat(1e6));

/** One of the samples after a few cuts, copies and insertions of `tokens`. */
export function mutated(samples: string[], tokens: string[]) {
  const kind = fc.constantFrom("insert", "insert", "replace", "replace", "cut", "copy", "repeat", "truncate");
  const edit = fc.tuple(kind, position, position, fc.constantFrom(...tokens));
  return fc
    .tuple(fc.noBias(fc.constantFrom(...samples)), fc.array(fc.noBias(edit), { minLength: 1, maxLength: 4 }))
    .map(([sample, edits]) => edits.reduce(applyEdit, sample));
}

function applyEdit(text: string, [kind, where, size, token]) {
  const at = where % (text.length + 1);
  const [head, tail] = [text.slice(0, at), text.slice(at)];
  if (kind === "insert") return head + token + tail;
  if (kind === "replace") return head + token + tail.slice(token.length);
  if (kind === "cut") return head + tail.slice(size % 20);
  if (kind === "copy") return head + text.substr(size % (text.length + 1), size % 60) + tail;
  return kind === "repeat" ? head + token.repeat(size % 300) + tail : head;
}
