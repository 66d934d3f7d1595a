// The host patterns of a known_hosts file.

/** `*` stands for any text and `?` for one character. It takes no more than length times length steps. */
export function matchesWildcard(pattern: string, text: string): boolean {
  let [inPattern, inText, star, resume] = [0, 0, -1, 0];
  while (inText < text.length) {
    if (pattern[inPattern] === "*") [star, resume] = [inPattern++, inText];
    else if (pattern[inPattern] === "?" || pattern[inPattern] === text[inText])
      [inPattern, inText] = [inPattern + 1, inText + 1];
    else if (star >= 0) [inPattern, inText] = [star + 1, ++resume];
    else return false;
  }
  return !/[^*]/.test(pattern.slice(inPattern));
}

/** Whether a pattern matches the name, and none that starts with `!` does. Letter case is ignored. */
export function matchesAny(patterns: readonly string[], name: string): boolean {
  const matching = patterns.filter((one) => matchesWildcard(one.replace(/^!/, "").toLowerCase(), name.toLowerCase()));
  return matching.length > 0 && !matching.some((one) => one.startsWith("!"));
}
