// Becoming root where sudo wants a password or a terminal.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { ClientChannel } from "ssh2";
import { ConnectError } from "../errors";
import type { Host } from "../host";
import { quote } from "./quoting";
import { RUN_LINE } from "./shell-request";
import { answered, openShell, type Program, runProgram } from "./shell-session";

export class PasswordError extends Error {}

/** The password is sent only in answer to sudo's prompt, and the program only once root's shell is there to read it. */
export async function withPassword(host: Host, program: Program): Promise<void> {
  const channel = await openShell(host);
  const asRoot = quote(`echo "$2-ready"; ${RUN_LINE}`);
  await converse(host, channel, `exec sudo -S -p "$id-prompt" -- sh -c ${asRoot} sh $$ "$id"`);
  await runProgram(host, channel, "", program);
}

/** Root's shell takes its streams from three named pipes, and gives up if nobody comes to open them. */
const AWAIT_PIPES = [
  `(n=0; while sleep 1; [ -d "$1" ]; do n=$((n + 1)); [ $n -lt 600 ] || { rm -rf "$1"; kill $$; }; done) &`,
  `exec <"$1/in" >"$1/out" 2>"$1/err"; rm -rf "$1"; set -- $$; ${RUN_LINE}`,
].join(" ");

/**
 * A terminal would mix stderr into stdout, alter bytes, and end background jobs when it closes. So a session with one
 * only starts root's shell, in a process group that outlives it. A second session, without one, talks to that shell.
 */
export async function withTerminal(host: Host, program: Program): Promise<void> {
  const pipes = `cd 2>/dev/null; d=\${TMPDIR:-/tmp}/frostmoln-${randomBytes(8).toString("hex")}`;
  const detach = quote('set -m; sh -c "$1" sh "$2" </dev/null >/dev/null 2>&1 &');
  const terminal = await openShell(host, { pty: true });
  const closed = once(terminal, "close").catch(() => {});
  const start = [
    `${pipes}; trap 'rm -rf "$d"' EXIT; trap exit HUP; stty -echo; mkdir -m 700 "$d"`,
    'mkfifo "$d/in" "$d/out" "$d/err"',
    `sudo -S -p "$id-prompt" -- sh -c ${detach} sh ${quote(AWAIT_PIPES)} "$d"`,
    "trap - EXIT",
    'echo "$id-ready"',
  ];
  await converse(host, terminal, start.join(" && "));
  await answered(host, closed);

  // A background job of a script may hold the output open for ever, so there the end of the input ends the session.
  const [send, receive] = ["cat <&3 >in 2>/dev/null", "cat <err >&2 & e=$!; cat <out"];
  const relay = program.input === "stop" ? `{ ${receive}; } & ${send}` : `${send} & ${receive}; wait $e`;
  await runProgram(host, await openShell(host), `${pipes}; cd "$d" || exit; exec 3<&0; ${relay}; exit\n`, program);
}

/** Sends a line that runs sudo, answers the prompt `$id-prompt` if it comes, and waits for `$id-ready`. */
async function converse(host: Host, channel: ClientChannel, line: string): Promise<void> {
  const { address, sudoPassword } = host;
  const id = randomBytes(12).toString("hex");
  let heard = "";
  let sent = false;
  let hear = (_: Buffer) => {};
  const ready = new Promise<void>((resolve, reject) => {
    const refuse = (problem: string) =>
      reject(new PasswordError(`sudo on ${address} ${problem}. Set sudo_password in the ssh block to the login's.`));
    hear = (chunk) => {
      heard = (heard + chunk).slice(-4_096);
      if (heard.includes(`${id}-ready`)) return resolve();
      if (!heard.includes(`${id}-prompt`)) return;
      heard = "";
      if (!sudoPassword) return refuse("asks for a password");
      if (sent) return refuse("did not accept the password");
      // What follows a line break would be left for root's shell to run.
      if (/[\r\n]/.test(sudoPassword)) return refuse("cannot take a password with a line break in it");
      sent = true;
      channel.write(`${sudoPassword}\n`);
    };
    channel.on("data", hear).on("error", reject).stderr.on("data", hear);
    channel.once("close", () => {
      if (!host.connection.alive) return reject(new ConnectError("dropped", `The connection to ${address} broke.`));
      // A terminal echoes our line, and sudo quotes the whole of a command that it refuses.
      const plain = heard.replace(/^.*; id=.*$/gm, "").replace(/ -c .*'/g, "'");
      const said = sudoPassword ? plain.replaceAll(sudoPassword, "(password)") : plain;
      const message = `${said.trim()}\n\nsudo on ${address} must let the login run sh as root.`.trim();
      reject(sent ? new PasswordError(message) : new Error(message));
    });
  });
  channel.write(`cd 2>/dev/null; id=${id}; ${line}\n`);
  try {
    await answered(host, ready);
  } catch (error) {
    channel.eof();
    channel.close();
    throw error;
  } finally {
    for (const stream of [channel, channel.stderr]) stream.off("data", hear);
  }
}
