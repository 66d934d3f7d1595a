import { posix } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { type Access, type Entry, sha256 } from "./entry";
import { execute } from "./execute";
import type { Host } from "./host";
import { batches, groupBy, quote, words } from "./shell";

/** What is at an entry's path, and how it differs from the entry. */
export interface Found {
  kind: "missing" | "file" | "directory" | "link" | "other";
  linksToDirectory?: boolean;
  /** For a link, and for a file that was to be hashed and could be read. */
  digest?: string;
  wrongMode?: boolean;
  wrongOwner?: boolean;
}

const KINDS: Record<string, Found["kind"]> = { f: "file", d: "directory", l: "link", L: "link", o: "other" };
/** Hash programs disagree on how to print these in a name, so such a file is hashed on its own. */
const AWKWARD = /[\n\r\\]/;

// `look` takes a batch of paths and prints NUL-ended fields, each opening with a tag:
//   T a link's target; K one letter per path; M or O, then the paths with the wrong mode or owner; H lines of digests.
// OpenSSL comes first among the hashers because it is several times faster than most builds of the others.
// It uses find, not stat, whose options differ from system to system.
const FUNCTIONS = String.raw`
export LC_ALL=C
find / -prune >/dev/null || exit
hasher() {
  for sum in 'openssl dgst -sha256 -r' sha256sum 'sha256 -r' 'shasum -a 256'; do
    $sum </dev/null >/dev/null 2>&1 && return
  done
  echo 'The machine has none of sha256sum, sha256, shasum and openssl.' >&2; exit 1
}
look() {
  perm=$1 hashed=$2 kinds= any=; shift 2
  for path do
    if [ -L "$path" ]; then
      printf T; readlink "$path"; printf '\0'
      if [ -d "$path" ]; then kind=L; else kind=l; fi
    elif [ -f "$path" ]; then kind=f
    elif [ -d "$path" ]; then kind=d
    elif [ -e "$path" ]; then kind=o
    else kind=-; fi
    kinds=$kinds$kind; [ $kind = - ] || any=1
  done
  printf 'K%s\0' "$kinds"
  [ "$any" ] || return 0
  if [ "$perm" ]; then
    printf 'M\0'; find "$@" -prune $perm -print0 2>/dev/null
  fi
  printf 'O\0'; strangers "$@" 2>/dev/null
  if [ "$hashed" ]; then
    [ "$sum" ] || hasher
    printf H; find "$@" -prune -type f -exec $sum {} + 2>/dev/null; printf '\0'
  fi
}
sum=`;

/** Looks at all the entries in one round trip. Directories must come before their contents. */
export async function inspect(
  host: Host,
  entries: readonly Entry[],
  access: Access,
  hashed: (entry: Entry) => boolean,
): Promise<(entry: Entry) => Found> {
  const asked: string[][] = [];
  const command = (entry: Entry) => `look '${modeTest(entry)}' '${entry.kind === "file" && hashed(entry) ? 1 : ""}'`;
  function* lines() {
    yield* [FUNCTIONS, ...ownerCheck(access)];
    for (const [look, group] of groupBy(entries, command)) {
      const paths = group.map(({ path }) => path);
      const alone = paths.filter((path) => AWKWARD.test(path)).map((path) => [path]);
      for (const batch of [...batches(paths.filter((path) => !AWKWARD.test(path))), ...alone]) {
        asked.push(batch);
        yield `${look} ${words(batch)}`;
      }
    }
    yield ":";
  }
  const found = new Map<string, Found>();
  await execute(host, { lines: lines(), sudo: access.sudo, stdout: readAnswers(asked, found) });
  if (asked.length > 0) throw new Error(`${host.address} did not report on every file.`);

  // If a link has replaced a directory, the files behind the link are not the ones that we wrote.
  const displaced = new Set<string>();
  for (const { path, kind } of entries) {
    if (displaced.has(posix.dirname(path))) found.delete(path);
    if (kind === "directory" && found.get(path)?.kind !== "directory") displaced.add(path);
  }
  return ({ path }) => found.get(path) ?? { kind: "missing" };
}

function modeTest({ kind, mode }: Entry): string {
  const differs = (mode: number) => `! -perm 0${mode.toString(8)}`;
  if (kind === "file") return differs(mode);
  // A directory may inherit the setgid bit from its parent.
  return kind === "directory" ? `${differs(mode)} ${differs(mode | 0o2000)}` : "";
}

function ownerCheck({ owner, group }: Access): string[] {
  const test = [owner && `-user ${quote(owner)}`, group && `-group ${quote(group)}`].filter(Boolean).join(" ");
  if (!test) return ["strangers() { :; }"];
  const unknown = [owner && `the user ${owner}`, group && `the group ${group}`].filter(Boolean).join(" or ");
  return [
    `find / -prune ${test} >/dev/null 2>&1 || { printf '%s' ${quote(`It does not know ${unknown}.`)} >&2; exit 1; }`,
    `strangers() { find "$@" -prune ! \\( ${test} \\) -print0; }`,
  ];
}

/** Fills `found` from the output of `look`, and takes each batch off `asked` as it is answered. */
function readAnswers(asked: string[][], found: Map<string, Found>): (chunk: Buffer) => void {
  let batch: string[] = [];
  let targets: string[] = [];
  let listing: "wrongMode" | "wrongOwner" = "wrongMode";
  const note = (path: string | undefined, facts: Partial<Found>) => Object.assign(found.get(path ?? "") ?? {}, facts);
  const read = (field: string) => {
    const [tag, text] = [field[0], field.slice(1)];
    if (tag === "/") note(field, { [listing]: true });
    else if (tag === "M") listing = "wrongMode";
    else if (tag === "O") listing = "wrongOwner";
    else if (tag === "T") targets.push(text.slice(0, -1));
    else if (tag === "H") {
      for (const [, digest, path] of text.matchAll(/(?:^|\n)\\?([0-9a-f]{64}) [ *]?([^\n]*)/g)) {
        note(batch.length === 1 ? batch[0] : path, { digest });
        if (batch.length === 1) break;
      }
    } else if (tag === "K") {
      batch = asked.shift() ?? [];
      batch.forEach((path, index) => {
        const kind = KINDS[text.charAt(index)];
        if (kind) found.set(path, { kind });
        if (kind === "link")
          note(path, { digest: sha256(targets.shift() ?? ""), linksToDirectory: text[index] === "L" });
      });
      targets = [];
    }
  };
  const decoder = new StringDecoder();
  let partial = "";
  return (chunk) => {
    const fields = (partial + decoder.write(chunk)).split("\0");
    partial = fields.pop() ?? "";
    fields.forEach(read);
  };
}
