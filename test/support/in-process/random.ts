/** A repeatable stand-in for Math.random (mulberry32), with the usual ways to draw from it. */
export function seededRandom(seed) {
  let state = seed;
  function next() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  const below = (limit) => Math.floor(next() * limit);
  return { next, below, chance: (odds) => next() < odds, pick: (items) => items[below(items.length)] };
}
