import { readFile, stat } from "node:fs/promises";
import { localPath } from "../local-path";

export const MAX_SCRIPT_BYTES = 4 * 1024 * 1024;

export interface Script {
  /** The program that reads it, with the argument that its `#!` line gives. */
  interpreter: string[];
  /** A file's bytes, or shell commands whose statuses are checked one by one. */
  body: Buffer | string[];
}

const SHELL = /(^|[/\s])(a|ba|da|k|mk|z)?sh(\s|$)/;

export function inlineScript(commands: readonly string[]): Script {
  const lines = commands.map((command) => command.replaceAll("\r\n", "\n"));
  const text = Buffer.from(`${lines.join("\n").trimStart()}\n`);
  checkSize(text.length, "The commands");
  const interpreter = interpreterOf(text);
  return { interpreter, body: SHELL.test(interpreter.join(" ")) ? lines : text };
}

/** Reads a script, and undoes what Windows editors do to one. */
export async function readScript(path: string): Promise<Script & { body: Buffer }> {
  const stats = await stat(localPath(path));
  if (!stats.isFile()) throw new Error(`${path} is not a file.`);
  checkSize(stats.size, path);
  let text = (await readFile(localPath(path), "latin1")).replace(/^(\xEF\xBB\xBF)?([ \t\r\n]+(?=#!))?/, "");
  if (/^(\xFF\xFE|\xFE\xFF|[^\n]*\0)/.test(text)) {
    throw new Error(`${path} is binary or UTF-16. Save a script as UTF-8; copy a program as a file.`);
  }
  // What follows the text of a self-extracting script is binary, and must stay as it is.
  if (!text.includes("\0")) text = text.replace(text.includes("\n") ? /\r+\n/g : /\r/g, "\n");
  const body = Buffer.from(text, "latin1");
  return { interpreter: interpreterOf(body), body };
}

/** Running the interpreter ourselves works where the temporary directory is mounted noexec. */
function interpreterOf(text: Buffer): string[] {
  const [, program, argument] = /^#![ \t]*(\S+)[ \t]*(.*)/.exec(text.toString("utf8", 0, 1_024)) ?? [];
  if (!program) return ["/bin/sh"];
  return argument?.trim() ? [program, argument.trim()] : [program];
}

function checkSize(bytes: number, what: string): void {
  if (bytes <= MAX_SCRIPT_BYTES) return;
  throw new Error(`${what}: over the limit of ${MAX_SCRIPT_BYTES / 2 ** 20} MiB. Copy it as a file, then run that.`);
}
