import { closest } from "fastest-levenshtein";

/** `aliases` are what people write for a value, where the spelling alone would not lead to it. */
export const oneOf =
  (allowed: readonly string[], aliases: { readonly [written: string]: string } = {}) =>
  (value: string): string | undefined => {
    if (allowed.includes(value)) return undefined;
    const written = value.trim().toLowerCase();
    const lowerCase = allowed.map((one) => one.toLowerCase());
    const meant =
      new Map(Object.entries(aliases)).get(written) ?? allowed[lowerCase.indexOf(closest(written, lowerCase))];
    return `${JSON.stringify(value)} is not one of: ${allowed.join(", ")}. Did you mean "${meant}"?`;
  };

/** No count or size of the platform's comes near this. */
const INT32_MAX = 2 ** 31 - 1;

export const wholeNumber =
  (least: number, most = INT32_MAX) =>
  (value: number): string | undefined => {
    if (Number.isInteger(value) && value >= least && value <= most) return undefined;
    const isOpenEnded = most === INT32_MAX && value <= most;
    return `${value} is not a whole number ${isOpenEnded ? `of at least ${least}` : `from ${least} to ${most}`}.`;
  };

/** Counts code points, as the platform does. */
export const lengthBetween =
  (least: number, most: number) =>
  (text: string): string | undefined => {
    const { length } = [...text];
    if (length >= least && length <= most) return undefined;
    return `It has ${length} characters, and must have ${least} to ${most}.`;
  };

export const notEmpty = ({ length }: string | readonly unknown[]): string | undefined =>
  length === 0 ? "It must not be empty." : undefined;

export const noEmptyItem = (items: readonly string[]): string | undefined =>
  items.includes("") ? "It must not have an empty item." : undefined;

/** `rule` is a sentence that says what the pattern allows. */
export const matching =
  (pattern: RegExp, rule: string) =>
  (text: string): string | undefined =>
    pattern.test(text) ? undefined : rule;
