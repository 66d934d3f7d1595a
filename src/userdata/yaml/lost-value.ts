// An unquoted value that starts with `!`, `&` or `#`, as a templated password may, is YAML syntax and not text.
import type { YamlNode } from "./node";

const STANDARD_TAGS = /^!!(?:null|bool|int|float|binary|timestamp|omap|pairs|set|str|seq|map|merge)$/;

const advice = (character: string, meaning: string) =>
  `A value starts with \`${character}\`, which YAML reads as ${meaning}, so it would be lost. Put it in quotes.`;

/** Says how the start of a value was taken for a tag or an anchor, if it was. */
export function describeLostValue(node: YamlNode): string | undefined {
  if (node.tag && !STANDARD_TAGS.test(node.tag)) return advice("!", "a tag");
  const isEmpty = node.kind === "scalar" && node.plain && node.text === "" && !node.tag;
  return isEmpty && node.anchored ? advice("&", "an anchor") : undefined;
}

/** Unlike those, this may be meant: `key: #note`. */
export const describeCommentedValue = (node: YamlNode): string | undefined =>
  node.kind === "scalar" && node.commentedOut ? advice("#", "a comment") : undefined;
