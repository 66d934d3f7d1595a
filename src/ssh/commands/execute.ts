import type { Host } from "../host";
import { type Program, runAsLogin } from "./shell-session";
import { runAsRoot } from "./sudo";

/** Runs a program, and throws an ExitError unless its status is 0. */
export const execute = (host: Host, program: Program): Promise<void> =>
  program.sudo ? runAsRoot(host, program) : runAsLogin(host, program);

/** Runs a program that prints little, and returns that. */
export async function capture(host: Host, lines: string[], sudo = false): Promise<string> {
  const chunks: Buffer[] = [];
  await execute(host, { lines, sudo, stdout: (chunk) => chunks.push(chunk) });
  return String(Buffer.concat(chunks));
}
