import {
  bool,
  type Config,
  computed,
  listOf,
  nullable,
  number,
  optional,
  type Report,
  type Stored,
  string,
  writeOnly,
} from "../../framework";
import type { Access } from "../../ssh/files/entry";
import {
  accountAttribute,
  checkPath,
  destinationAttribute,
  hostPathAttributes,
  modeAttribute,
  requireFileName,
  validateAttribute,
} from "./host-path-attributes";
import { exactlyOne, validateSsh } from "./machine";
import { PIN_DOC } from "./pinning";
import { validateVersioned } from "./write-only";

function checkBase64(text: string): string | undefined {
  const digits = text.replace(/\s/g, "").replace(/={1,2}$/, "");
  const valid = !/[^A-Za-z0-9+/]/.test(digits) && digits.length % 4 !== 1;
  return valid ? undefined : "It is not base64. Use filebase64() or base64encode(), or give text as content.";
}

export const fileAttributes = {
  source: optional(
    string,
    "A local file or directory. Without a trailing slash, the directory itself is copied: `site` becomes `destination/site`. With one, only its contents are: `site/` puts `site/index.html` at `destination/index.html`.",
    {
      check: checkPath,
    },
  ),
  exclude: optional(
    listOf(string),
    "Patterns for files that are neither sent nor purged. They work like a `.gitignore` file at the top of the source directory. One element may hold several lines.",
    { local: true },
  ),
  content: optional(string, "The text of the file."),
  content_base64: optional(string, "The bytes of the file, in base64.", { check: checkBase64 }),
  content_wo: writeOnly(string, "The text of a secret file. Neither the text nor a digest of it is stored in state.", {
    sensitive: true,
  }),
  content_wo_version: optional(number, "Change this number to send `content_wo` again."),
  destination: destinationAttribute(
    "The path on the host, absolute or relative to the user's home directory. A path that ends in `/` names a directory.",
  ),
  mode: modeAttribute(
    "The octal mode of each file. By default a `source` keeps its own modes without the write bits of group and others, `content_wo` gets `0600`, and other content gets `0644`. By default, an existing file does not become readable or writable by anyone new.",
  ),
  owner: accountAttribute("The user, by name or number, who owns what is copied."),
  group: accountAttribute("The group, by name or number, of what is copied."),
  purge: optional(
    bool,
    "Whether to delete files in the destination directory that are not in the source. Paths that `exclude` matches, or that other resources manage, are kept. Only the paths that the plan lists in `purged` are deleted, so the apply that turns this on deletes nothing yet.",
  ),
  show_diff: optional(
    bool,
    "Whether the plan shows a unified diff between the text on the host and the text to be written. **That text is then in the plan and in state**, even if `content` is sensitive. Binary files and `content_wo` are never shown.",
    { local: true },
  ),
  normalize_modes: optional(
    bool,
    "Whether a `source` is sent with mode `0644`, or `0755` for directories and executables, whatever its own modes are.",
  ),
  preserve_modes: optional(
    bool,
    "Whether a `source` is sent with its write bits for group and others too. It has no effect on Windows, where modes are always normalized.",
  ),
  follow_links: optional(
    bool,
    "Whether to write through a symbolic link or a hard link at a file's path, instead of replacing it.",
  ),
  validate: validateAttribute(
    "A command that checks each file before it is put in place, with `%s` for the path of the uploaded copy, such as `nginx -t -c %s`. If it fails, the old file stays.",
  ),
  pin_source: optional(bool, PIN_DOC, { local: true }),
  ...hostPathAttributes,
  id: computed(
    nullable(string),
    "The name under which the host records what this resource wrote. It is null in state from a release that did not have this attribute.",
    { changesWith: [] },
  ),
  revision: computed(
    nullable(string),
    "A value that is different after each write, for the `triggers` of other resources. In state from a release that did not have this attribute, it is null until the next write.",
  ),
  path: computed(string, "The absolute path of the file or directory on the host.", {
    changesWith: ["source", "destination", "ssh"],
  }),
  sha256: computed(
    nullable(string),
    "The SHA-256 of the file. For a directory, it covers all names, modes and contents. It is null with `content_wo`.",
  ),
  purged: computed(
    nullable(listOf(string)),
    "The paths that `purge` removes in this apply, with a `/` after each directory. The next refresh sets it to null.",
    { changesWith: [] },
  ),
  diff: computed(
    nullable(string),
    "With `show_diff`, what this apply changes in the host's text. The next refresh sets it to null.",
    { changesWith: [] },
  ),
};
export type FileSchema = typeof fileAttributes;

export const accessOf = (file: Pick<Stored<FileSchema>, "sudo" | "owner" | "group" | "follow_links">): Access => ({
  sudo: file.sudo === true,
  owner: file.owner ?? undefined,
  group: file.group ?? undefined,
  followLinks: file.follow_links === true,
});

export function validateFile(config: Config<FileSchema>, report: Report<FileSchema>): void {
  const { source, content_wo, content_wo_version } = config;
  validateSsh(config, report);
  exactlyOne(config, ["source", "content", "content_base64", "content_wo"], report);
  validateVersioned("content_wo", content_wo, content_wo_version, report);
  if (config.normalize_modes === true && config.preserve_modes === true) {
    report.error("normalize_modes and preserve_modes contradict each other", "Set one of them.", "preserve_modes");
  }
  if (config.purge === true && config.follow_links === true) {
    const detail = "A purge could remove the file that a link leads to, and that was just written. Set one of them.";
    report.error("purge and follow_links do not go together", detail, "purge");
  }
  if (source !== null) return;
  requireFileName(config, "content", report);
  if (config.purge === true) report.error("purge needs a source", "It works on a directory tree. Remove it.", "purge");
  if (config.exclude !== null) {
    report.error("exclude needs a source", "Its patterns pick files out of a directory. Remove it.", "exclude");
  }
}
