// What the resources that keep something at a path on a host have in common: files, blocks, directories and links.
import {
  block,
  bool,
  type Config,
  computed,
  defaulted,
  listOf,
  nullable,
  optional,
  type Report,
  required,
  spelled,
  string,
  UNKNOWN,
} from "../../framework";
import { namesDirectory } from "../../ssh/files/remote-path";
import { checkCommands, timeout } from "./commands";
import { machineAttributes } from "./machine";

export const checkPath = (path: string) =>
  path === "" || path.includes("\0") ? "A path cannot be empty or hold a NUL character." : undefined;

export const parseMode = (mode: string): number => Number.parseInt(mode, 8);

export const modeAttribute = (doc: string) =>
  optional(
    spelled((a, b) => parseMode(a) === parseMode(b)),
    doc,
    { check: (mode) => (/^0?[0-7]{3,4}$/.test(mode) ? undefined : 'Write the mode in octal, such as "0644".') },
  );

export const accountAttribute = (doc: string) =>
  optional(string, doc, {
    check: (name) =>
      /^[^:\0\n]+$/.test(name) ? undefined : "Give one name or number. The owner and the group are separate arguments.",
  });

export const validateAttribute = (doc: string) =>
  optional(string, doc, {
    check: (command) =>
      command.replaceAll("%%s", "").includes("%s")
        ? checkCommands([command])
        : "Put %s where the path of the file to check belongs, as in: nginx -t -c %s",
    local: true,
  });

export const onChangeAttribute = (doc: string) => optional(listOf(string), doc, { check: checkCommands, local: true });

export const pathAttribute = (doc: string) => computed(string, doc, { changesWith: ["destination", "ssh"] });

export const hostPathAttributes = {
  sudo: defaulted(bool, false, "Whether to work as root, through sudo."),
  backup: optional(
    bool,
    "Whether a file whose content Terraform did not write is copied to `~/.frostmoln/backups` on the host before it is replaced or removed. Defaults to `true`.",
    { local: true },
  ),
  on_change: onChangeAttribute(
    "Commands that run after each write, a repair included. If they fail, the next apply runs them again.",
  ),
  keep_on_destroy: optional(
    bool,
    "Whether to leave what was written on the host after a destroy, which then does not log in. It also keeps the old copy when `destination` changes.",
    { local: true },
  ),
  timeouts: block(
    {
      create: timeout("Time limit for the first write, such as `10m`."),
      update: timeout("Time limit for a later write. Defaults to `create`."),
      delete: timeout("Time limit for the removal."),
    },
    "Time limits after which the work and its commands are stopped. They include the time to connect. By default there are none.",
    { local: true },
  ),
  id: computed(nullable(string), "The name under which the host records what this resource wrote.", {
    changesWith: [],
  }),
  revision: computed(
    nullable(string),
    "A value that is different after each write, for the `triggers` of other resources.",
  ),
  path: pathAttribute("The absolute path on the host."),
  drift: computed(listOf(string), "What the last refresh found changed on the host, which the next apply repairs."),
  ...machineAttributes,
};

export const destinationAttribute = (doc: string, replace?: string) =>
  required(string, doc, { check: checkPath, replace });

export type HostPathSchema = typeof hostPathAttributes & { destination: ReturnType<typeof destinationAttribute> };

/** For what has no name of its own to go by in a directory. */
export function requireFileName(
  { destination }: Pick<Config<HostPathSchema>, "destination">,
  what: string,
  report: Report<Pick<HostPathSchema, "destination">>,
): void {
  if (destination === UNKNOWN || !namesDirectory(destination)) return;
  const detail = `${JSON.stringify(destination)} is a directory, and ${what} has no name of its own. Add a file name.`;
  report.error("The destination needs a file name", detail, "destination");
}
