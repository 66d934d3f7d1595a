/** Quoted text, an escape, a character class, or the start of a group that has flags or a name. */
const SPECIAL =
  /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]|\(\?(?:P?<\w+>|[imsU-]*[:)])|[$^]/gs;

/** Catches what RE2 is sure to refuse. The platform has the last word. */
export function checkRe2(pattern: string): string | undefined {
  let hasBackReference = false;
  // What is left is the pattern's structure, on which RE2 and JavaScript agree.
  const structure = pattern.replace(SPECIAL, (part, at: number) => {
    const isOctal = /^\\[0-7]{2}/.test(pattern.slice(at, at + 3));
    hasBackReference ||= /^\\[1-9k]$/.test(part) && !isOctal;
    if (!part.startsWith("(")) return "x";
    return part.endsWith(")") ? "" : "(";
  });
  if (hasBackReference) return "The gateway uses RE2, which has no back-references.";
  if (/\(\?<?[=!]/.test(structure)) return "The gateway uses RE2, which has no lookahead or lookbehind.";
  try {
    new RegExp(structure);
    return undefined;
  } catch {
    return "It is not a regular expression. Look for a bracket without its partner, or a * or + with nothing before it.";
  }
}
