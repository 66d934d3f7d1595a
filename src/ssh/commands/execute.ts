import type { Host } from "../host";
import { tail } from "../tail";
import { runInSharedShell } from "./shared-shells";
import { type Program, runAsLogin } from "./shell-session";
import { runAsRoot } from "./sudo";

const inNewSession = (host: Host, program: Program) =>
  program.sudo ? runAsRoot(host, program) : runAsLogin(host, program);

/** Runs a program, and throws an ExitError unless its status is 0. */
export const execute = (host: Host, program: Program): Promise<void> =>
  program.shared ? runInSharedShell(host, program, inNewSession) : inNewSession(host, program);

const CAPTURED_MIB = 16;

/** Runs a program that prints little, and returns that. */
export async function capture(host: Host, lines: string[], sudo = false, shared?: Program["shared"]): Promise<string> {
  const output = tail(CAPTURED_MIB * 2 ** 20);
  await execute(host, { lines, sudo, shared, stdout: output.push });
  if (output.cut()) throw new Error(`The answer of ${host.address} is over the limit of ${CAPTURED_MIB} MiB.`);
  return output.text();
}
