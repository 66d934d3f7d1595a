// Running commands, for the resource, the action and a file's on_change alike.
import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import { Failure } from "../../framework";
import { mask, masker, maybeSecret, type Secret, surelySecret } from "../../ssh/commands/mask";
import { awaitReboot, bootId, looksLikeShutdown } from "../../ssh/commands/reboot";
import { commandsLeft } from "../../ssh/commands/reboot-progress";
import { run } from "../../ssh/commands/run";
import { ExitError, SetupError } from "../../ssh/errors";
import { tail } from "../../ssh/tail";
import type { CommandSettings, Step } from "./commands";
import { abridge, indented, type Session } from "./machine";

export interface StepOptions {
  /** Names the work, so that it also waits for an earlier run of other commands. */
  subject?: string;
  /** Other commands, whose earlier runs it also waits for. */
  after?: readonly Step[];
  warn?(summary: string, detail: string): void;
  /** Why no output may be shown in an error. */
  withheld?: string;
  /** Standard output as a result: only write-only values are masked. */
  result?(chunk: Buffer): void;
  /** The streams as they may be shown. With `sensitive_output`, they get nothing. */
  stdout?(chunk: Buffer): void;
  stderr?(chunk: Buffer): void;
  /** More to mask in what is shown. */
  secrets?: readonly Secret[];
}

/** The user's commands ran, and ended with a status that does not count as success. */
export class CommandFailure extends Failure {
  constructor(
    address: string,
    /** Which command ended how, with none of its output. */
    readonly ending: string,
    said: string,
  ) {
    super(`A command failed on ${address}`, `${ending}. ${said}`);
  }
}

const SHOWN_BYTES = 16_384;
const SHOWN_LINES = 20;

/** Gives the last status, or null if a reboot cut the last step short. */
export async function runSteps(
  session: Session,
  steps: readonly Step[],
  settings: CommandSettings,
  options: StepOptions = {},
): Promise<number | null> {
  const { host } = session;
  let boot = settings.expect_reboot ? await bootId(host) : undefined;
  let status: number | null = 0;
  let rebooted = false;
  for (const step of steps) {
    const progress = boot && Array.isArray(step.body) ? randomBytes(8).toString("hex") : undefined;
    status = await runStep(session, step, settings, { ...options, progress });
    if (!boot || status !== null) continue;
    boot = await awaitReboot(host, boot);
    rebooted = true;
    const left =
      progress && Array.isArray(step.body) ? await commandsLeft(host, progress, settings.sudo === true, step.body) : [];
    if (left.length === 0) continue;
    throw new Failure(
      `Commands were left when ${host.address} rebooted`,
      `These did not run, or not to their end: ${abridge(left.map((index) => `${step.name}[${index}]`)).join(", ")}.\n\n` +
        "Make the reboot the last command, and move the rest to a resource that depends on this one.",
    );
  }
  if (boot && !rebooted) await awaitReboot(host, boot);
  return status;
}

async function runStep(
  { host, scriptPath }: Session,
  step: Step,
  settings: CommandSettings,
  options: StepOptions & { progress?: string },
) {
  const { sudo, sensitive_output, exit_codes, expect_reboot } = settings;
  const [stored, writeOnly] = [[...(settings.environment ?? [])], [...(settings.environment_wo ?? [])]];
  const certain = writeOnly.flatMap(([name, value]) => surelySecret(value, `$${name}`));
  // Terraform does not tell us which values are sensitive, so any variable may be.
  const possible = stored.flatMap(([name, value]) => maybeSecret(value, `$${name}`));
  const secrets = [...certain, ...possible, ...(options.secrets ?? [])];
  const shown = (name: "stdout" | "stderr") => {
    const end = tail(SHOWN_BYTES);
    const stream = masker(secrets, (chunk) => {
      end.push(chunk);
      if (!sensitive_output) options[name]?.(chunk);
    });
    return { ...stream, describe: () => describeEnd(name, end.text()) };
  };
  const [stdout, stderr] = [shown("stdout"), shown("stderr")];
  const result = masker(certain, (chunk) => options.result?.(chunk));

  let waited = false;
  function onWait() {
    if (waited) return;
    waited = true;
    options.warn?.(
      `${step.name} waited for an earlier run on ${host.address}`,
      "The same commands were still running there, as they do after a broken connection. This run starts when they end.",
    );
  }
  let ending = { status: 0, note: "" };
  try {
    await run(host, step, {
      directory: scriptPath && posix.dirname(`${scriptPath.replace(/^~\//, "./")}x`),
      sudo: sudo === true,
      environment: Object.fromEntries([...stored, ...writeOnly]),
      subject: options.subject,
      after: options.after,
      progress: options.progress,
      onWait,
      stderr: stderr.push,
      stdout(chunk) {
        stdout.push(chunk);
        result.push(chunk);
      },
    });
  } catch (error) {
    if (expect_reboot && looksLikeShutdown(error)) return null;
    if (error instanceof SetupError) {
      throw new Failure(`Cannot start ${step.name} on ${host.address}`, mask(error.message, secrets));
    }
    if (!(error instanceof ExitError)) throw error;
    ending = error;
  } finally {
    for (const stream of [stdout, stderr, result]) stream.flush();
  }
  if ((exit_codes ?? [0]).includes(ending.status)) return ending.status;

  // A command's text may hold a secret, so it is named by its position.
  const which = ending.note ? `${step.name}[${ending.note}]` : step.name;
  const unlisted = exit_codes ? ", which is not in exit_codes" : "";
  const withheld = sensitive_output ? "because of sensitive_output" : options.withheld;
  const said = withheld
    ? `Its output is not shown, ${withheld}.`
    : [...stderr.describe(), ...stdout.describe()].join("\n") || "It printed nothing.";
  throw new CommandFailure(host.address, `${which} ended with status ${ending.status}${unlisted}`, said);
}

export const describeEnd = (name: string, text: string): string[] =>
  text.trim() ? [`The end of its ${name}:\n${indented(text.trimEnd().split("\n").slice(-SHOWN_LINES))}`] : [];
