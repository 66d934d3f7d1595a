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
  sensitive_output: optional(
    bool,
    "Whether to store the output in `sensitive_stdout` instead of `stdout`, and keep it out of every message.",
  ),
  pin_source: optional(bool, PIN_DOC, { local: true }),
  triggers: optional(mapOf(nullable(string)), "Any values. When one changes, the commands run again."),
  check: optional(
    listOf(string),
    "Commands that change nothing, and succeed if the work is already done. Each refresh runs them, and if they fail, the plan runs the resource's commands again. A create skips its commands if the check already succeeds. It is an error if the check still fails after a run.",
    { check: checkCommands },
  ),
  on_destroy: optional(listOf(string), "Commands that run like `inline` when the resource is destroyed.", {
    check: checkCommands,
    local: true,
  }),
  timeouts: block(
    {
      create: timeout("Time limit for the first run, such as `10m`."),
      update: timeout("Time limit for a later run. Defaults to `create`."),
      read: timeout(`Time limit for \`check\` in a refresh. Defaults to \`${CHECK_TIMEOUT}\`.`),
      delete: timeout("Time limit for `on_destroy`."),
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
    "The exit status of the last run. It is null if a reboot cut that run short, or if the run was skipped because `check` succeeded.",
  ),
  check_failure: computed(nullable(string), "How `check` failed in the last refresh, or null if it did not."),
  script_sha256: computed(nullable(string), "A digest of the scripts that ran last. It is null with `inline`."),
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
