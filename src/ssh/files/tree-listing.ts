// Lists all that is in a directory on the host. It follows no link and enters no other file system.
import { readFields } from "../commands/fields";
import { quote } from "../commands/quoting";
import type { Host } from "../host";
import { childPath } from "./entry";
import { enterRootLines, executeInRoot } from "./purge-refusal";

/** A link counts as a file. What is `untouchable` must stay, with all that is below it. */
export type Listed = "file" | "directory" | "empty directory" | "untouchable";

export interface TreeListing {
  realRoot: string;
  /** By path, relative to the root. */
  entries: Map<string, Listed>;
}

const KINDS: Record<string, Listed> = { F: "file", D: "directory", E: "empty directory", U: "untouchable" };

/** Gives nothing if there is no such directory. The directories in `skipped` are not entered. */
export async function listTree(
  host: Host,
  root: string,
  sudo: boolean,
  skipped: readonly string[],
): Promise<TreeListing | undefined> {
  const skip = ["-name '.frostmoln*'", ...["lost+found", ...skipped].map((path) => `-path ${quote(`./${path}`)}`)];
  const lines = [
    ...enterRootLines(root),
    `printf 'P%s\\0' "$real"`,
    // Without sudo we cannot read root's records, so any file of root's may be another resource's.
    `if [ "$(id -u)" = 0 ]; then roots=; else roots='-o -user 0'; fi`,
    // A directory that find cannot read looks neither empty nor filled, and so it stays.
    `list() { printf '%s\\0' "$1"; shift; find . -xdev \\( ${skip.join(" -o ")} \\) -prune -o "$@" -print0 2>/dev/null; }`,
    "list F \\( -type f -o -type l \\); list D -type d; list E -type d -empty",
    `printf 'U\\0'; find . -xdev \\( ${skip.join(" -o ")} \\) -prune -print0 -o \\( ! -type f ! -type l ! -type d $roots \\) -print0 2>/dev/null`,
    // -xdev does not notice a bind mount from the same file system.
    `printf M; cat /proc/self/mountinfo 2>/dev/null; printf '\\0'`,
  ];
  const entries = new Map<string, Listed>();
  let realRoot = "";
  let mounts = "";
  let kind: Listed = "untouchable";
  const fields = readFields((field) => {
    if (field.startsWith("./")) entries.set(field.slice(2), field.includes("\uFFFD") ? "untouchable" : kind);
    else if (field.startsWith("P")) realRoot = field.slice(1);
    else if (field.startsWith("M")) mounts = field.slice(1);
    else kind = KINDS[field] ?? kind;
  });
  await executeInRoot(host, { lines, sudo, stdout: fields.push });
  fields.checkSize();
  if (!realRoot) return undefined;
  const prefix = childPath(realRoot, "");
  for (const line of mounts.split("\n")) {
    const point = line
      .split(" ")[4]
      ?.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)));
    if (point?.startsWith(prefix)) entries.set(point.slice(prefix.length), "untouchable");
  }
  return { realRoot, entries };
}
