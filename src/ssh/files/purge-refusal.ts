// The places that are never purged.
import { posix } from "node:path";
import { execute } from "../commands/execute";
import { quote } from "../commands/quoting";
import { ExitError } from "../errors";
import type { Host } from "../host";
import { needingShell } from "./sftp";

const SYSTEM = [
  ..."bin boot dev etc home lib lib32 lib64 libx32 media mnt nix opt proc root run sbin snap srv sys tmp usr var".split(
    " ",
  ),
  // Several of those are links to these, on one system or another.
  ..."bin etc include lib lib32 lib64 libexec local sbin share".split(" ").map((name) => `usr/${name}`),
  ..."cache home lib log run spool tmp".split(" ").map((name) => `var/${name}`),
  ..."Applications Library System Users Volumes private private/etc private/tmp private/var".split(" "),
].map((name) => `/${name}`);

const IS_SYSTEM = "is a system directory";
const IS_HOME = "is a home directory, or holds one";
const REFUSED_NOTE = "refused";

export class PurgeRefusal extends Error {
  constructor(what: string) {
    super(`${what}, so it is never purged. Name a directory that holds only this tree, or leave out purge.`);
  }
}

/** Refuses what the path alone gives away. It is absolute, or relative to the login's home. */
export function refuseByName(root: string): void {
  const path = posix.normalize(root.replace(/^~(?=\/|$)/, ".")).replace(/(?<=.)\/$/, "");
  if (path === "/" || SYSTEM.includes(path)) throw new PurgeRefusal(`${path} ${IS_SYSTEM}`);
  if (/^(\.|\.\.(\/\.\.)*|\/(home|Users)\/[^/]+)$/.test(path)) throw new PurgeRefusal(`${root} ${IS_HOME}`);
}

/** Lines that enter the root and put its real path in `$real`. They end the program if it is missing or is refused. */
export const enterRootLines = (root: string): string[] => [
  `export LC_ALL=C; root=${quote(root)} start=$PWD`,
  `refuse() { printf %s "$1" >&2; note=${REFUSED_NOTE}; exit 1; }`,
  '[ ! -L "$root" ] || refuse "$root is a symbolic link to $(readlink "$root")"',
  '[ -d "$root" ] || exit 0',
  'cd -P "$root" || exit; real=$PWD',
  `for path in / ${SYSTEM.join(" ")}; do [ ! "$path" -ef "$real" ] || refuse "$root ${IS_SYSTEM}"; done`,
  `case $real/ in */.frostmoln/*) refuse "$root holds our records or backups" ;; esac`,
  `spare() { cd -P "\${1:-/}" 2>/dev/null || return 0; case $PWD/ in "$real"/*) refuse "$root ${IS_HOME}" ;; esac; }`,
  'for home in "$start" "$HOME" ~root /home/* /Users/*; do spare "$home"; done',
  // The home of an account that cannot log in, such as /var/www, is a service's directory.
  "[ ! -r /etc/passwd ] || while IFS=: read -r name hash uid gid about home shell; do",
  '  case $shell in *sh) spare "$home" ;; esac',
  "done < /etc/passwd",
  'cd "$real" || exit',
];

/** Runs a program that starts with `enterRootLines`. */
export function executeInRoot(host: Host, program: Parameters<typeof execute>[1]): Promise<void> {
  return needingShell(host, "purge", () => execute(host, program)).catch((error) => {
    throw error instanceof ExitError && error.note === REFUSED_NOTE ? new PurgeRefusal(error.stderr) : error;
  });
}

export async function refuseOnHost(host: Host, root: string, sudo: boolean): Promise<void> {
  refuseByName(root);
  await executeInRoot(host, { lines: enterRootLines(root), sudo });
}
