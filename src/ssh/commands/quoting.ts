import { groupBy } from "../../runtime/group-by";

/** One word that a POSIX shell reads back as exactly this text. */
export function quote(text: string): string {
  if (text.includes("\0")) throw new Error("A NUL character cannot be part of a path, a command or a variable.");
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export const words = (texts: readonly string[]): string => texts.map(quote).join(" ");

/** Well under the smallest limit on a command's arguments, even at three bytes to the character. */
const BATCH_CHARACTERS = 32_000;

/** Splits a list into runs that each fit on one command line. */
export function* batches(paths: Iterable<string>): Generator<string[]> {
  let batch: string[] = [];
  let length = 0;
  for (const path of paths) {
    batch.push(path);
    length += path.length + 8;
    if (length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = [];
    length = 0;
  }
  if (batch.length > 0) yield batch;
}

/** Lines that run a command on all the paths with few processes, and no line for no paths. */
export const onEach = (command: string, paths: Iterable<string>, suffix = ""): string[] =>
  Array.from(batches(paths), (batch) => `${command} ${words(batch)}${suffix}`);

/** Lines that give each path its mode. */
export const chmodEach = (items: readonly { path: string; mode: number }[], suffix = ""): string[] =>
  [...groupBy(items, ({ mode }) => mode)].flatMap(([mode, group]) =>
    onEach(
      `chmod ${mode.toString(8).padStart(5, "0")}`, // with fewer digits, GNU chmod keeps a directory's setuid bit
      group.map(({ path }) => path),
      suffix,
    ),
  );

/** Lines that print any bytes, NUL included, and are themselves plain ASCII. */
export function printBytes(bytes: Buffer): string[] {
  const escaped = (character: string) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  const lines = [];
  for (let at = 0; at < bytes.length; at += 16_000) {
    lines.push(`printf '${bytes.toString("latin1", at, at + 16_000).replace(/[^ -~]|[%\\']|^-/g, escaped)}'`);
  }
  return lines;
}
