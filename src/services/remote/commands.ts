// Running commands, for the resource and the action alike.
import { posix } from "node:path";
import { parseDuration } from "../../engine/duration";
import { bool, type Config, Failure, type Input, listOf, mapOf, optional, type Report, string } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { ExitError } from "../../ssh/errors";
import type { RunOptions } from "../../ssh/run";
import { inlineScript, readScript, type Script } from "../../ssh/script";
import { isVariableName } from "../../ssh/variable-name";
import { exactlyOne, indented, type Session } from "./machine";

const NUL = "A NUL character cannot reach a shell.";
export const checkCommands = (commands: readonly string[]) =>
  commands.some((command) => command.includes("\0")) ? NUL : undefined;

function checkEnvironment(environment: ReadonlyMap<string, string>): string | undefined {
  const name = [...environment.keys()].find((name) => !isVariableName(name));
  if (name === undefined) return checkCommands([...environment.values()]);
  return `${JSON.stringify(name)} cannot name a variable. Use letters, digits and _, and do not start with a digit.`;
}

export const commandAttributes = {
  inline: optional(listOf(string), "Commands that run in order in one shell, until one fails.", {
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
  sudo: optional(bool, "Whether to run as root, through sudo without a password."),
};
type Commands = typeof commandAttributes;

export const validateCommands = (config: Config<Commands>, report: Pick<Report<never>, "error">) =>
  exactlyOne(config, ["inline", "script", "scripts"], report);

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

type Settings = Pick<Input<Commands>, "environment" | "sudo">;
const STDERR_LINES = 20;

export async function runSteps(
  { host, scriptPath }: Session,
  steps: readonly Step[],
  { environment, sudo }: Settings,
  output: Pick<RunOptions, "stdout" | "stderr"> = {},
): Promise<void> {
  const { run } = await import("../../ssh/run");
  const directory = scriptPath && posix.dirname(`${scriptPath.replace(/^~\//, "./")}x`);
  const options = { ...output, directory, sudo: sudo === true, environment: Object.fromEntries(environment ?? []) };
  for (const step of steps) {
    await run(host, step, options).catch((error) => {
      if (!(error instanceof ExitError)) throw error;
      // A command's text may hold a secret, so it is named by its position.
      const which = error.note ? `${step.name}[${error.note}]` : step.name;
      const end = conceal(error.stderr, environment).split("\n").slice(-STDERR_LINES);
      const stderr = error.stderr ? `The end of its stderr:\n${indented(end)}` : "It wrote nothing to stderr.";
      throw new Failure(`A command failed on ${host.address}`, `${which} ended with status ${error.status}. ${stderr}`);
    });
  }
}

/** Shorter values, such as "true" or a port, would garble the text and are hardly secrets. */
const CONCEALED_LENGTH = 6;

/** Puts each variable's name in place of its value, because Terraform does not tell us which values are sensitive. */
export function conceal(text: string, environment: Settings["environment"]): string {
  return [...(environment ?? [])]
    .flatMap(([name, value]) => value.split(/\r?\n/).map((line) => ({ name, line: line.trim() })))
    .filter(({ line }) => line.length >= CONCEALED_LENGTH)
    .sort((a, b) => b.line.length - a.line.length)
    .reduce((concealed, { name, line }) => concealed.replaceAll(line, () => `$${name}`), text);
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
