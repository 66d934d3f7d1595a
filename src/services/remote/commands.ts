// The arguments that the resource and the action share.
import { checkDuration, parseDuration, wholeNumber } from "../../engine";
import {
  bool,
  type Config,
  Failure,
  type Input,
  listOf,
  mapOf,
  number,
  optional,
  type Report,
  spelled,
  string,
  UNKNOWN,
  writeOnly,
} from "../../framework";
import { messageOf } from "../../runtime/errors";
import { inlineScript, readScript, type Script } from "../../ssh/commands/script";
import { isVariableName } from "../../ssh/commands/variable-name";
import { exactlyOne } from "./machine";

const NUL = "A NUL character cannot reach a shell.";
export const checkCommands = (commands: readonly string[]) =>
  commands.some((text) => text.includes("\0")) ? NUL : undefined;

function checkEnvironment(environment: ReadonlyMap<string, string>): string | undefined {
  const name = [...environment.keys()].find((name) => !isVariableName(name));
  if (name === undefined) return checkCommands([...environment.values()]);
  return `${JSON.stringify(name)} cannot name a variable. Use letters, digits and _, and do not start with a digit.`;
}

/** A checkout may give a heredoc other line ends, which the host never sees. */
const command = spelled((a, b) => a.replaceAll("\r\n", "\n") === b.replaceAll("\r\n", "\n"));

export const timeout = (doc: string) => optional(string, doc, { check: checkDuration });

export const commandAttributes = {
  inline: optional(listOf(command), "Commands that run in order in one shell, until one fails.", {
    check: checkCommands,
  }),
  script: optional(string, "A local script to run on the host."),
  scripts: optional(listOf(string), "Local scripts that run in order, until one fails."),
  environment: optional(
    mapOf(string),
    "Environment variables for the commands. Values are passed as they are, with no shell expansion.",
    {
      check: checkEnvironment,
    },
  ),
  environment_wo: writeOnly(
    mapOf(string),
    "Secret environment variables. Their values are never stored, and are masked in all output.",
    { check: checkEnvironment, sensitive: true },
  ),
  sudo: optional(bool, "Whether to run as root, through sudo."),
  sensitive_output: optional(bool, "Whether to keep the output out of every message."),
  exit_codes: optional(listOf(number), "The exit statuses that count as success, by default `[0]`.", {
    check: (codes) => (codes.length === 0 ? "List at least one status." : codes.map(wholeNumber(0, 255)).find(Boolean)),
    local: true,
  }),
  expect_reboot: optional(
    bool,
    "Whether the commands reboot the host. If so, the connection may drop, and the run finishes once the host is back with a new boot ID.",
    { local: true },
  ),
};
type Commands = typeof commandAttributes;

export type CommandSettings = Partial<Omit<Input<Commands>, "inline" | "script" | "scripts">>;

export function validateCommands(config: Config<Commands>, report: Pick<Report<never>, "error">): void {
  exactlyOne(config, ["inline", "script", "scripts"], report);
  const { environment, environment_wo } = config;
  if (!environment || !environment_wo || environment === UNKNOWN || environment_wo === UNKNOWN) return;
  const twice = [...environment_wo.keys()].find((name) => environment.has(name));
  if (twice) report.error("A variable is set twice", `${twice} is in both environment and environment_wo. Keep one.`);
}

/** A script, under the name of the argument or the file that it came from. */
export interface Step extends Script {
  name: string;
}

export const inlineStep = (name: string, commands: readonly string[]): Step => ({ name, ...inlineScript(commands) });

export async function stepsOf(input: Pick<Input<Commands>, "inline" | "script" | "scripts">): Promise<Step[]> {
  const { inline, script, scripts } = input;
  if (inline) return [inlineStep("inline", inline)];
  try {
    return await Promise.all((scripts ?? [script ?? ""]).map(async (name) => ({ name, ...(await readScript(name)) })));
  } catch (error) {
    throw new Failure("Cannot read a script", messageOf(error), scripts ? "scripts" : "script");
  }
}

/** A signal that also aborts when a timeout, if there is one, has passed. */
export function limited(signal: AbortSignal, name: string, duration: string | null | undefined): AbortSignal {
  const ms = parseDuration(duration ?? "");
  if (!ms) return signal;
  const expiry = new AbortController();
  const reason = new Error(`timeouts.${name} (${duration}) ran out, and what was running was told to stop.`);
  setTimeout(() => expiry.abort(reason), Math.min(ms, 2 ** 31 - 1)).unref();
  return AbortSignal.any([signal, expiry.signal]);
}
