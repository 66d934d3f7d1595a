import { distance } from "fastest-levenshtein";

const bare = (name: string) => name.toLowerCase().replaceAll(/[-_ ]/g, "");

/** The known name that `written` is probably a misspelling of. */
export function nearest(written: string, known: Iterable<string>): string | undefined {
  if (written.length > 64) return undefined;
  let best: string | undefined;
  let bestDistance = written.length > 4 ? 3 : 2;
  for (const name of known) {
    const apart = distance(bare(written), bare(name));
    if (apart < bestDistance) [best, bestDistance] = [name, apart];
  }
  return best;
}
