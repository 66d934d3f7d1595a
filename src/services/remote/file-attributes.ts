import {
  block,
  bool,
  type Config,
  computed,
  defaulted,
  listOf,
  nullable,
  number,
  optional,
  type Report,
  required,
  type Stored,
  spelled,
  string,
  UNKNOWN,
  writeOnly,
} from "../../framework";
import type { Access } from "../../ssh/files/entry";
import { namesDirectory } from "../../ssh/files/remote-path";
import { checkCommands, timeout } from "./commands";
import { exactlyOne, machineAttributes, validateSsh } from "./machine";
import { PIN_DOC } from "./pinning";
import { validateVersioned } from "./write-only";

export const parseMode = (mode: string): number => Number.parseInt(mode, 8);

const checkPath = (path: string) =>
  path === "" || path.includes("\0") ? "A path cannot be empty or hold a NUL character." : undefined;

const checkAccount = (name: string) =>
  /^[^:\0\n]+$/.test(name) ? undefined : "Give one name or number. The owner and the group are separate arguments.";

function checkBase64(text: string): string | undefined {
  const digits = text.replace(/\s/g, "").replace(/={1,2}$/, "");
  const valid = !/[^A-Za-z0-9+/]/.test(digits) && digits.length % 4 !== 1;
  return valid ? undefined : "It is not base64. Use filebase64() or base64encode(), or give text as content.";
}

const checkValidator = (command: string) =>
  command.replaceAll("%%s", "").includes("%s")
    ? checkCommands([command])
    : "Put %s where the path of the file to check belongs, as in: nginx -t -c %s";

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
    "Patterns, as in a `.gitignore` file at the top of the source directory, for what is neither sent nor purged. An element may hold several lines.",
    { local: true },
  ),
  content: optional(string, "The text of the file."),
  content_base64: optional(string, "The bytes of the file, in base64.", { check: checkBase64 }),
  content_wo: writeOnly(string, "The text of a secret file. Neither the text nor a digest of it is stored in state.", {
    sensitive: true,
  }),
  content_wo_version: optional(number, "Change this number to send `content_wo` again."),
  destination: required(
    string,
    "The path on the host, absolute or relative to the user's home directory. A path that ends in `/` names a directory.",
    { check: checkPath },
  ),
  mode: optional(
    spelled((a, b) => parseMode(a) === parseMode(b)),
    "The octal mode of each file. By default a `source` keeps its own modes without the write bits of group and others, `content_wo` gets `0600`, and other content gets `0644`. A file that was there before is opened to nobody new.",
    { check: (mode) => (/^0?[0-7]{3,4}$/.test(mode) ? undefined : 'Write the mode in octal, such as "0644".') },
  ),
  owner: optional(string, "The user, by name or number, who owns what is copied.", { check: checkAccount }),
  group: optional(string, "The group, by name or number, of what is copied.", { check: checkAccount }),
  sudo: defaulted(bool, false, "Whether to work as root, through sudo."),
  normalize_modes: optional(
    bool,
    "Whether a `source` is sent with mode `0644`, or `0755` for directories and executables, whatever its own modes are.",
  ),
  preserve_modes: optional(
    bool,
    "Whether a `source` is sent with its write bits for group and others too. It has no effect on Windows, where modes are always normalized.",
  ),
  backup: optional(
    bool,
    "Whether bytes that Terraform did not write are copied to `~/.frostmoln/backups` on the host before they are replaced or removed. Defaults to `true`.",
    { local: true },
  ),
  follow_links: optional(
    bool,
    "Whether to write through a symbolic link or a hard link at a file's path, instead of replacing it.",
  ),
  validate: optional(
    string,
    "A command that checks each file before it is put in place, with `%s` for the path of the staged copy, such as `nginx -t -c %s`. If it fails, the old file stays.",
    { check: checkValidator, local: true },
  ),
  on_change: optional(
    listOf(string),
    "Commands that run after each write, a repair included. If they fail, the next apply runs them again.",
    { check: checkCommands, local: true },
  ),
  keep_on_destroy: optional(
    bool,
    "Whether the files stay on the host after a destroy, which then does not log in, and at the old place after a change of `destination`.",
    {
      local: true,
    },
  ),
  pin_source: optional(bool, PIN_DOC, { local: true }),
  timeouts: block(
    {
      create: timeout("The limit for the first write, such as `10m`."),
      update: timeout("The limit for a later write, by default `create`."),
      delete: timeout("The limit for removing the files."),
    },
    "Time limits after which the transfer, `validate` or `on_change` is stopped. They include the time to connect. By default there are none.",
    { local: true },
  ),
  id: computed(
    nullable(string),
    "The name under which the host records what this resource wrote. In state from before it existed, it is null.",
    { changesWith: [] },
  ),
  revision: computed(
    nullable(string),
    "A value that is different after each write, for the `triggers` of other resources. In state from before it existed, it is null until the next write.",
  ),
  path: computed(string, "The absolute path of the file or directory on the host.", {
    changesWith: ["source", "destination", "ssh"],
  }),
  sha256: computed(
    nullable(string),
    "The SHA-256 of the file. For a directory, it covers all names, modes and contents. It is null with `content_wo`.",
  ),
  drift: computed(listOf(string), "What the last refresh found changed on the host, which the next apply repairs."),
  ...machineAttributes,
};
export type FileSchema = typeof fileAttributes;

export const accessOf = (file: Pick<Stored<FileSchema>, "sudo" | "owner" | "group" | "follow_links">): Access => ({
  sudo: file.sudo === true,
  owner: file.owner ?? undefined,
  group: file.group ?? undefined,
  followLinks: file.follow_links === true,
});

export function validateFile(config: Config<FileSchema>, report: Report<FileSchema>): void {
  const { source, destination, content_wo, content_wo_version } = config;
  validateSsh(config, report);
  exactlyOne(config, ["source", "content", "content_base64", "content_wo"], report);
  validateVersioned("content_wo", content_wo, content_wo_version, report);
  if (config.normalize_modes === true && config.preserve_modes === true) {
    report.error("normalize_modes and preserve_modes contradict each other", "Set one of them.", "preserve_modes");
  }
  if (source === null && config.exclude !== null) {
    report.error("exclude needs a source", "Its patterns pick files out of a directory. Remove it.", "exclude");
  }
  if (source === null && destination !== UNKNOWN && namesDirectory(destination)) {
    const detail = `${JSON.stringify(destination)} is a directory, and content has no name of its own. Add a file name.`;
    report.error("The destination needs a file name", detail, "destination");
  }
}
