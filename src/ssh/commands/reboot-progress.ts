// How far a list of commands got before a reboot. The connection cannot tell, since commands go on after it has broken.
import { FIND_STORE } from "../files/store";
import type { Host } from "../host";
import { capture } from "./execute";

/** What a shell reports when a shutdown ends its command: HUP, KILL, PIPE and TERM. */
export const SHUTDOWN_STATUSES = [129, 137, 141, 143];

const forget = (name: string) => `{ rm -rf "$store/progress.${name}"; rmdir "$store"; } 2>/dev/null`;

/** Lines that move a run's files `done` and `ends` from `$dir`, which a reboot may empty, to the store. */
export const keepProgress = (name: string): string[] => [
  FIND_STORE,
  `if make_store 2>/dev/null && mkdir "$store/progress.${name}"; then`,
  `  ln -s "$store/progress.${name}/done" "$store/progress.${name}/ends" "$dir"`,
  "fi",
];

export const forgetProgressUnlessShutdown = (name: string): string =>
  `case $status in ${SHUTDOWN_STATUSES.join("|")}) ;; *) [ -z "$store" ] || ${forget(name)} ;; esac`;

const REBOOTS = /^[ \t]*(sudo\s+)?(\S*\/)?(systemctl\s+)?(reboot|shutdown)(\s|$)/m;
const WAITS_FOR_REBOOT = /\b(reboot|shutdown|sleep)\b/;

/** The indexes of the commands that the reboot kept from running, or from running to their end. */
export async function commandsLeft(
  host: Host,
  name: string,
  sudo: boolean,
  commands: readonly string[],
): Promise<number[]> {
  const read = `(cd "$store/progress.${name}" && echo "$(cat done):" $(cat ends)) 2>/dev/null`;
  const answer = await capture(host, [FIND_STORE, '[ "$store" ] || exit 0', read, forget(name), ":"], sudo);
  const [, count, ends = ""] = /^(\d+):([\d ]*)\n$/.exec(answer) ?? [];
  if (!count) return [];
  const done = Number(count);
  // Several commands may form one construct, such as an `if`. `ends` says where each construct ends.
  const begun =
    ends
      .split(" ")
      .map(Number)
      .find((end) => end > done) ?? commands.length;
  // `reboot` returns at once, so the shutdown may come during a later command.
  const cutIsLater =
    commands.slice(0, done).some((command) => REBOOTS.test(command)) &&
    !WAITS_FOR_REBOOT.test(commands.slice(done, begun).join("\n"));
  const isBlank = (command: string) => command.split("\n").every((line) => /^\s*(#|$)/.test(line));
  return [...commands.entries()]
    .filter(([index, command]) => index >= (cutIsLater ? done : begun) && !isBlank(command))
    .map(([index]) => index);
}
