import { distance } from "fastest-levenshtein";

const bare = (name: string) => name.toLowerCase().replaceAll(/[-_ ]/g, "");

/** The known name that `written` is probably a misspelling of. */
export function nearest(written: string, known: Iterable<string>): string | undefined {
  if (written.length > 64) return undefined;
  const letters = bare(written);
  let best: string | undefined;
  let bestDistance = written.length > 4 ? 3 : 2;
  for (const name of known) {
    if (Math.abs(name.length - written.length) > 4) continue;
    const apart = distance(letters, bare(name));
    if (apart < bestDistance) [best, bestDistance] = [name, apart];
  }
  return best;
}
