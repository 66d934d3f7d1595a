import { readFile, stat } from "node:fs/promises";
import { codeOf, messageOf } from "../../runtime/errors";
import { localPath } from "../local-path";

const MAX_MIB = 32;

/** The trimmed lines of one of OpenSSH's files. `what` names it in an error. */
export async function readLines(path: string, what: string): Promise<string[]> {
  try {
    const { size } = await stat(localPath(path));
    if (size > MAX_MIB * 2 ** 20) throw new Error(`it is over the limit of ${MAX_MIB} MiB`);
    const text = await readFile(localPath(path), "utf8");
    if (text.includes("\0")) throw new Error("it is binary or UTF-16. Save it as UTF-8");
    return text.split(/\r*\n|\r/).map((line) => line.trim());
  } catch (error) {
    // Text given in place of its path could be long, or secret.
    if (path.includes("\n")) throw new Error(`The path of ${what} holds several lines. Give the path, not the text.`);
    throw new Error(
      `Cannot read ${what} ${path}: ${codeOf(error) === "ENOENT" ? "it does not exist" : messageOf(error)}.`,
    );
  }
}
