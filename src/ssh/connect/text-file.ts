import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { codeOf, messageOf } from "../../runtime/errors";
import { localPath } from "../local-path";

const MAX_MIB = 32;

/** The text of one of OpenSSH's files. The limit also holds for a pipe or a device, which report no size. */
export async function readText(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(localPath(path), { end: MAX_MIB * 2 ** 20 }));
  if (bytes.length > MAX_MIB * 2 ** 20) throw new Error(`it is over the limit of ${MAX_MIB} MiB`);
  return bytes.toString();
}

/** `what` names the kind of file. */
export function unreadable(path: string, what: string, cause: unknown): Error {
  // Text given in place of its path could be long, or secret.
  if (path.includes("\n")) return new Error(`The path of ${what} holds several lines. Give the path, not the text.`);
  const reason = codeOf(cause) === "ENOENT" ? "it does not exist" : messageOf(cause);
  return new Error(`Cannot read ${what} ${path}: ${reason}.`);
}
