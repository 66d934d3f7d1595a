// Finds many texts in a stream at once, by the Aho-Corasick algorithm. The texts may be all the lines of a large file,
// so a state is made only when the stream reaches it, and only so many are kept.

export interface Needle {
  readonly text: string;
}

/** The longest end of what was read that is also the start of a needle. */
export interface SearchState<N> {
  readonly length: number;
  /** The range of the sorted needles that start this way. */
  readonly from: number;
  readonly to: number;
  /** The state of the next shorter such end. */
  readonly fallback?: SearchState<N>;
  /** How many fallbacks there are, one after the other. */
  readonly depth: number;
  /** The longest needle that ends here. */
  readonly match?: N;
  /** The longest end that more characters could make into a needle. */
  readonly unfinished: string;
}

export interface TextSearch<N> {
  readonly start: SearchState<N>;
  next(state: SearchState<N>, code: number): SearchState<N>;
}

const KEPT_STATES = 50_000;

/** Of needles with the same text, the first counts. None may be empty. */
export function textSearch<N extends Needle>(needles: readonly N[]): TextSearch<N> {
  const byText = new Map(needles.toReversed().map((needle) => [needle.text, needle]));
  const texts = [...byText.keys()].sort();
  const firstCodes = new Set(texts.map((text) => text.charCodeAt(0)));
  const states = new Map<number, SearchState<N>>();
  const keyOf = (from: number, length: number) => length * texts.length + from;
  const start: SearchState<N> = { length: 0, from: 0, to: texts.length, depth: 0, unfinished: "" };

  /** The first needle of the state that goes on with this code or a higher one. */
  function firstWith({ length, from, to }: SearchState<N>, code: number): number {
    while (from < to) {
      const middle = (from + to) >>> 1;
      if ((texts[middle]?.charCodeAt(length) ?? 0) >= code) to = middle;
      else from = middle + 1;
    }
    return from;
  }

  function extend(parent: SearchState<N>, code: number, fallback: SearchState<N>): SearchState<N> {
    const [from, to, length] = [firstWith(parent, code), firstWith(parent, code + 1), parent.length + 1];
    const [first = "", last = ""] = [texts[from], texts[to - 1]];
    const match = first.length === length ? byText.get(first) : fallback.match;
    const unfinished = last.length > length ? last.slice(0, length) : fallback.unfinished;
    const state = { length, from, to, fallback, depth: fallback.depth + 1, match, unfinished };
    states.set(keyOf(from, length), state);
    return state;
  }

  function next(current: SearchState<N>, code: number): SearchState<N> {
    if (current === start && !firstCodes.has(code)) return start;
    // The next step may have to make a state for each fallback again, which must not fill the map at once.
    if (states.size > KEPT_STATES + 2 * current.depth) states.clear();
    const parents: SearchState<N>[] = [];
    let known: SearchState<N> | undefined;
    for (let state: SearchState<N> | undefined = current; state && !known; state = state.fallback) {
      const from = firstWith(state, code);
      if (from === state.to || texts[from]?.charCodeAt(state.length) !== code) continue;
      known = states.get(keyOf(from, state.length + 1));
      if (!known) parents.push(state);
    }
    return parents.reduceRight((fallback, parent) => extend(parent, code, fallback), known ?? start);
  }

  return { start, next };
}
