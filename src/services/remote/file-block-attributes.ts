import { bool, defaulted, optional, required, spelled, string } from "../../framework";
import { bodyOf, holdsMarker } from "../../ssh/files/block-text";
import {
  destinationAttribute,
  hostPathAttributes,
  onChangeAttribute,
  pathAttribute,
  validateAttribute,
} from "./host-path-attributes";

function checkContent(content: string): string | undefined {
  if (content.includes("\0")) return "A block cannot hold a NUL character.";
  return holdsMarker(content)
    ? "A line of it is a block's BEGIN or END marker. Give only the lines between them."
    : undefined;
}

export const blockAttributes = {
  ...hostPathAttributes,
  destination: destinationAttribute(
    "The file on the host, absolute or relative to the user's home directory. Links are followed.",
    "the block is removed from one file and added to the other",
  ),
  name: required(
    string,
    "The name in the block's marker comments, which distinguishes it from other blocks in the file.",
    {
      check: (name) =>
        /^[^\p{Cc}"]{1,200}$/u.test(name) ? undefined : "Use 1 to 200 characters on one line, and no double quote.",
      replace: "the name identifies the block in the file",
    },
  ),
  content: required(
    spelled((a, b) => bodyOf(a) === bodyOf(b)),
    "The lines between the markers. They are written with the line endings that the file already uses.",
    { check: checkContent },
  ),
  comment: defaulted(string, "#", "What starts a comment in the file, such as `;`, `//` or `<!--`.", {
    check: (mark) => (/^[!-~]{1,16}$/.test(mark) ? undefined : "Use 1 to 16 ASCII characters, and no space."),
  }),
  comment_end: optional(string, "What ends a comment, if the end of the line does not, such as `-->` or `*/`.", {
    check: (mark) =>
      /^[!-/:-@[-`{-~]{1,8}$/.test(mark) ? undefined : "Use 1 to 8 ASCII punctuation marks, and no space.",
  }),
  create_file: optional(
    bool,
    "Whether to create the file, with mode `0644`, if it is missing. Such a file is deleted with its last block, unless it contains anything else.",
    { local: true },
  ),
  validate: validateAttribute(
    "A command that checks the whole file before it is put in place, with `%s` for the path of the edited copy, such as `visudo -cf %s`. If it fails, the old file stays. It also runs when the block is removed.",
  ),
  on_change: onChangeAttribute(
    "Commands that run after the block is written, repaired or removed. If they fail, the next apply or destroy runs them again.",
  ),
  path: pathAttribute("The absolute path of the file on the host, with links resolved."),
};
export type BlockSchema = typeof blockAttributes;
