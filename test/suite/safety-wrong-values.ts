// The mistakes that people make in a value.

const nextTo = (character) => (/[9zZ]/.test(character) ? "2" : String.fromCharCode(character.charCodeAt(0) + 1));
const LAST_LETTER = /[a-z0-9](?=[^a-z0-9]*$)/i;

/** Keeps the text's start and end, which a pattern is the likeliest to look at. */
const stretchedTo = (length) => (text) => text.slice(0, 1).padEnd(length - text.length + 1, "a") + text.slice(1);

/**
 * Each has a function for the kinds of value that it fits. The harshest come first: an argument for which the platform
 * takes one of them is spared those that it `covers`.
 */
export const MISTAKES = [
  {
    name: "no ASCII at all, or a huge number",
    string: () => "日本語",
    number: () => 2 ** 31,
    covers: ["a letter outside ASCII", "a doubled letter or digit", "a wrong letter", "other case"],
  },
  { name: "far too long, or negative", string: stretchedTo(70_000), number: () => -2, covers: ["long, or large"] },
  { name: "a letter outside ASCII", string: (text) => text.replace(LAST_LETTER, "ö") },
  {
    name: "a doubled letter or digit",
    string: (text) => text.replace(LAST_LETTER, "$&$&"),
    number: (number) => Number(`${number}${number % 10}`),
    list: (items) => [items[0], ...items],
    covers: ["a wrong letter"],
  },
  { name: "a wrong letter", string: (text) => text.replace(LAST_LETTER, nextTo) },
  { name: "other case", string: (text) => (text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase()) },
  { name: "long, or large", string: stretchedTo(130), number: () => 1_000_000 },
  { name: "empty, zero or the opposite", string: () => "", number: () => 0, bool: (flag) => !flag },
  { name: "no items, or a fraction", number: (number) => number + 0.5, list: () => [], set: () => [] },
];

const named = (pattern) => MISTAKES.filter(({ name }) => pattern.test(name));
export const [WRONG_LETTER] = named(/wrong letter/);
/** A plan that refuses one wrong letter knows the right values, and is spared these. */
export const CRUDER_THAN_A_WRONG_LETTER = named(/ASCII|long|doubled/).map(({ name }) => name);
/** Tags are free text, in which a typo is no mistake. */
export const NO_MISTAKE_IN_TAGS = named(/at all|doubled|wrong letter|case/).map(({ name }) => name);

const inFirstEntry = (edit) => (map) => {
  const [first, ...rest] = Object.entries(map);
  return Object.fromEntries([edit(first), ...rest]);
};

/** The places in a value where a mistake can be made. `reach` makes an edit of the place into one of the whole value. */
export function placesIn(type) {
  const whole = { part: "", kind: type.kind, reach: (edit) => edit };
  if (!type.of) return [whole];
  const { kind } = type.of;
  if (type.kind !== "map") {
    return [
      whole,
      {
        part: "an item",
        kind,
        reach:
          (edit) =>
          ([first, ...rest]) => [edit(first), ...rest],
      },
    ];
  }
  return [
    { part: "a key", kind: "string", reach: (edit) => inFirstEntry(([key, value]) => [edit(key), value]) },
    { part: "a value", kind, reach: (edit) => inFirstEntry(([key, value]) => [key, edit(value)]) },
  ];
}
