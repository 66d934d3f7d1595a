import {
  block,
  bool,
  type Config,
  computed,
  listOf,
  mapOf,
  nullable,
  number,
  optional,
  type Report,
  string,
  UNKNOWN,
} from "../../framework";
import { checkCommands, commandAttributes, timeout, validateCommands } from "./commands";
import { machineAttributes, validateSsh } from "./machine";
import { PIN_DOC } from "./pinning";
import { validateVersioned } from "./write-only";

export const STDOUT_KIB = 256;
export const CHECK_TIMEOUT = "5m";

export const execAttributes = {
  ...commandAttributes,
  environment_wo_version: optional(number, "Change this number to run the commands again with `environment_wo`."),
  sensitive_output: optional(bool, "Whether the output goes to `sensitive_stdout`, and into no message."),
  pin_source: optional(bool, PIN_DOC, { local: true }),
  triggers: optional(mapOf(nullable(string)), "Any values. When one changes, the commands run again."),
  check: optional(
    listOf(string),
    "Commands that succeed if the work is in place, and change nothing. Each refresh runs them, and a failure plans a run. A create runs nothing if they succeed, and a run after which they fail is an error.",
    { check: checkCommands },
  ),
  on_destroy: optional(listOf(string), "Commands that run like `inline` when the resource is destroyed.", {
    check: checkCommands,
    local: true,
  }),
  timeouts: block(
    {
      create: timeout("The limit for the first run, such as `10m`."),
      update: timeout("The limit for a later run, by default `create`."),
      read: timeout(`The limit for \`check\` in a refresh, by default \`${CHECK_TIMEOUT}\`.`),
      delete: timeout("The limit for `on_destroy`."),
    },
    "Time limits after which the commands are stopped. They include the time to connect. By default only a refresh has one.",
    { local: true },
  ),
  id: computed(string, "A value that changes each time the commands run."),
  stdout: computed(
    nullable(string),
    `What the last run wrote to its standard output, up to the last ${STDOUT_KIB} KiB. It is null with \`sensitive_output\`.`,
  ),
  sensitive_stdout: computed(nullable(string), "With `sensitive_output`, what `stdout` would hold.", {
    sensitive: true,
  }),
  exit_code: computed(
    nullable(number),
    "The status of the last run. It is null if a reboot cut that run short, or if `check` made a run needless.",
  ),
  check_failure: computed(nullable(string), "How `check` failed in the last refresh, or null if it did not."),
  script_sha256: computed(nullable(string), "A digest of the scripts that ran last, and null with `inline`."),
  ...machineAttributes,
};
export type ExecSchema = typeof execAttributes;

export function validateExec(config: Config<ExecSchema>, report: Report<ExecSchema>): void {
  const { environment_wo, on_destroy } = config;
  validateSsh(config, report);
  validateCommands(config, report);
  validateVersioned("environment_wo", environment_wo, config.environment_wo_version, report);
  // An unknown environment_wo is most often an ephemeral value, and its version says that it is meant.
  const versioned = typeof config.environment_wo_version === "number";
  const hasSecrets = environment_wo === UNKNOWN ? versioned : environment_wo !== null;
  if (hasSecrets && on_destroy !== UNKNOWN && on_destroy?.length) {
    report.error(
      "on_destroy cannot be used with environment_wo",
      "Terraform gives a delete no write-only values, so on_destroy would run with these variables empty. Put on_destroy in a resource of its own.",
    );
  }
}
