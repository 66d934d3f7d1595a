import { StringDecoder } from "node:string_decoder";
import { checkDuration } from "../../engine";
import { action, block, optional, string } from "../../framework";
import { commandAttributes, limited, stepsOf, validateCommands } from "./commands";
import { blockOf, failure, openStatelessSession, validateSsh } from "./machine";
import type { RemoteProvider } from "./settings";
import { actionSsh } from "./ssh-block";

const attributes = {
  ...commandAttributes,
  timeouts: block(
    { invoke: optional(string, "Time limit for the run, such as `10m`.", { check: checkDuration }) },
    "A time limit after which the commands are stopped. It includes the time to connect. By default there is none.",
  ),
  ssh: actionSsh,
};

export const remoteExecAction = action<typeof attributes, RemoteProvider>({
  doc: "Runs commands on a Unix host over SSH, and shows their output as it comes.",
  attributes,
  validate(config, report) {
    validateSsh(config, report);
    validateCommands(config, report);
  },

  async invoke(input, { provider, signal, progress }) {
    // Terraform does not show the warnings of an action that succeeds.
    const warn = (summary: string, detail: string) => progress(`Warning: ${summary}\n${detail}`);
    const steps = await stepsOf(input);
    const stdout = byLines(progress);
    const stderr = byLines(progress);
    try {
      const caller = { provider, warn, signal: limited(signal, "invoke", input.timeouts?.invoke) };
      const secret = input.environment_wo?.size ? "environment_wo" : undefined;
      const session = await openStatelessSession(input.ssh, caller, { sudo: input.sudo, secret });
      const { runSteps } = await import("./run-steps");
      await runSteps(session, steps, input, {
        stdout: stdout.push,
        stderr: stderr.push,
        warn: (summary, detail) => progress(`${summary}. ${detail}`),
      });
    } catch (error) {
      throw failure(error, `Cannot run commands on ${blockOf(input.ssh).host}`);
    } finally {
      stdout.flush();
      stderr.flush();
    }
  },
});

const LONGEST_LINE = 16_384;

/** Passes on whole lines, as many at a time as have arrived. A progress bar's carriage return ends a line too. */
function byLines(show: (text: string) => void) {
  const decoder = new StringDecoder();
  let held = "";
  const flush = (length = held.length) => {
    const text = held.slice(0, length).replace(/\r\n?/g, "\n").replace(/\n$/, "");
    held = held.slice(length);
    if (text) show(text);
  };
  const push = (chunk: Buffer) => {
    held += decoder.write(chunk);
    flush(Math.max(held.lastIndexOf("\n"), held.lastIndexOf("\r")) + 1);
    if (held.length > LONGEST_LINE) flush();
  };
  return { push, flush };
}
