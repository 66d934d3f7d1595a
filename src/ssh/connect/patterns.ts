// The patterns and tokens of OpenSSH's configuration.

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

export type Tokens = Readonly<Record<string, () => string>>;

/** Replaces `%h` and its kin. `setting` names the text in an error. */
export function expandTokens(text: string, tokens: Tokens, setting: string): string {
  return text.replace(/%(.?)/gs, (token, letter: string) => {
    if (letter === "%") return "%";
    const value = tokens[letter];
    if (value) return value();
    const known = Object.keys(tokens).map((name) => `%${name}`);
    throw new Error(
      `${setting} holds ${token}, but only ${known.join(", ")} are replaced. Write %% for a percent sign.`,
    );
  });
}

/** A token may stand inside quotes of either kind, so no quoting is safe, and a value that needs some is refused. */
export function expandCommand(command: string, values: Record<"h" | "n" | "p" | "r", string>): string {
  const plain = (value: string) => () => {
    if (/^(?!-)[\p{L}\p{N}_.:@%+=,-]+$/u.test(value)) return value;
    throw new Error(
      `${JSON.stringify(value)} cannot go into a proxy command, since a shell would not take it as one plain word.`,
    );
  };
  const tokens = Object.fromEntries(Object.entries(values).map(([letter, value]) => [letter, plain(value)]));
  return expandTokens(command, tokens, "The proxy command");
}
