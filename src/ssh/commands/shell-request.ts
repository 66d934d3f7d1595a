// What is written to a shell to have it run a program, and report how that ended.
import { printBytes, quote } from "./quoting";

export interface Request {
  /**
   * POSIX shell, run in the login's home. It may define `cleanup`, which runs however it ends and finds the exit
   * status in `$status`, and `linger`, which runs once the status is sent. It may set `$note`.
   * `$session` is the ID of its process group.
   * The lines and the input may be gone through more than once.
   */
  lines: Iterable<string>;
  /** Bytes for its standard input. With "stop", that input gets one line if the host's signal aborts. */
  input?: (() => AsyncIterable<Uint8Array>) | "stop";
}

// The login shell, which may be csh or fish, sees only this. The program follows on standard input, where no other
// user can see it, as one line: `read` takes no byte past the line's end, so the rest is left for the program.
export const RUN_LINE = 'IFS= read -r line && eval "$line"';
export const READ_AND_RUN = `sh -c '${RUN_LINE}'`;

const DEFINE_NEWLINE = `nl=$(printf '\\n.'); nl=\${nl%.}`;
const onOneLine = (lines: string) => quote(`${lines}\n`).replaceAll("\n", `'"$nl"'`);

/** Puts marks around the program's output. The trailer has its status, its note, and `$stays`. */
function frameOf(id: string, settings: string): string {
  const mark = `\\001${id}`;
  return [
    `session=$1 note=; cleanup() { :; }; ${settings}`,
    "finish() {",
    "  status=$?; set +e; trap '' HUP PIPE TERM; cleanup",
    `  printf '${mark}%s %s %s${mark}' "$status" "$note" "$stays"; printf '${mark}${mark}' >&2; linger`,
    "}",
    "trap finish EXIT; trap 'exit 129' HUP; trap 'exit 141' PIPE; trap 'exit 143' TERM",
    `printf '${mark}'; printf '${mark}' >&2`,
  ].join("\n");
}

/** For a shell that ends with the program: the frame, the program, and its input, each as it comes. */
export async function* lastRequest(opening: string, { lines, input }: Request, id: string) {
  // The frame goes first, so that the shell answers at once however long the program takes to send.
  // `read` goes byte by byte, so a program that needs no input of its own is read all at once.
  const rest = input ? RUN_LINE : 'eval "$(cat)"';
  const encode = input ? onOneLine : (line: string) => `${line}\n`;
  let text = [
    `${opening}${DEFINE_NEWLINE}; eval ${onOneLine(`${frameOf(id, "stays=; linger() { :; }")}\n${rest}\nexit`)}`,
    // In braces, a program whose end is lost is a syntax error, and no part of it runs.
    input ? "eval " : "{\n",
  ].join("\n");
  for (const line of lines) {
    text += encode(line);
    if (text.length < 32_000) continue;
    yield text;
    text = "";
  }
  yield `${text}exit\n${input ? "" : "}\n"}`;
  if (input && input !== "stop") yield* input();
}

export const STAYS = "stays";

/**
 * A line that has a shell run one line after another. Input is passed by printf, so where that is a program, whose
 * arguments other users can see, the shell does not say that it stays.
 */
export const RUN_LINES = [
  DEFINE_NEWLINE,
  `stays=; [ "$(command -v printf)" != printf ] || stays=${STAYS}`,
  'while IFS= read -r line; do eval "$line"; done; exit\n',
].join("; ");

/** How a subshell tells its shell that it has reported its end. If it was killed instead, the shell ends too. */
const REPORTED = 77;

/** Long texts that a shell holds in variables, with the names of those. */
export type HeldTexts = Map<string, string>;

const HELD_FROM_CHARACTERS = 300;
const MAX_HELD = 32;

/** Most of a program is function definitions, and reading them again would take a third of its time. */
function asOneWord(lines: Iterable<string>, held: HeldTexts): { assignments: string; word: string } {
  let [assignments, word] = ["", ""];
  for (const line of lines) {
    const isDefinition = line.length >= HELD_FROM_CHARACTERS && line.includes("\n");
    if (isDefinition && !held.has(line) && held.size < MAX_HELD) {
      held.set(line, `frostmoln_${held.size}`);
      assignments += `${held.get(line)}=${onOneLine(line)}; `;
    }
    word += held.has(line) ? `"$${held.get(line)}"` : onOneLine(line);
  }
  return { assignments, word };
}

/**
 * For a shell that runs `RUN_LINES`: the program in a subshell, so that it leaves no setting behind. Its input is part
 * of the same line, so nothing runs unless all has arrived, and no input is left over to be taken for a command.
 */
export async function* subshellRequest(opening: string, { lines, input }: Request, id: string, held: HeldTexts) {
  const chunks: Uint8Array[] = [];
  if (input && input !== "stop") for await (const chunk of input()) chunks.push(chunk);
  const { assignments, word } = asOneWord(lines, held);
  const subshell = `(eval ${onOneLine(frameOf(id, `linger() { exit ${REPORTED}; }`))}${word}exit)`;
  const printed = printBytes(Buffer.concat(chunks)).join("; ");
  const command = printed ? `{ ${printed}; } 2>/dev/null | ${subshell}` : `${subshell} </dev/null`;
  yield `${opening}${assignments}${command}; ended=$?; [ $ended = ${REPORTED} ] || exit $ended\n`;
}
