import { groupBy } from "../../runtime/group-by";
import { execute } from "../commands/execute";
import { batches, quote, words } from "../commands/quoting";
import type { Host } from "../host";
import type { Access, Entry } from "./entry";
import { FIND_HASHER, quickHasherLines } from "./hasher";
import { type Batch, readAnswers } from "./inspect-shell-output";
import { type RecordQuery, readRecordLines } from "./records";
import type { Findings } from "./remote-state";

/** Hash programs disagree on how to print these in a name, so such a file is hashed on its own. */
const AWKWARD = /[\n\r\\]/;

// `look` takes a batch of paths and prints NUL-ended fields, each opening with a tag:
//   T a link's target; K one letter per path; M or O, then the paths with the wrong mode or owner; H lines of digests;
//   P a linked directory's real path; R a 1 for each path that is read-only; S lines of ls; W who we are.
// It uses find and ls, not stat, whose options differ from system to system. Only the paths that were there at the first
// test go to ls, since another resource may make a shared parent at any moment.
const FUNCTIONS = String.raw`
export LC_ALL=C
command -v find >/dev/null || find / -prune >/dev/null || exit
${FIND_HASHER}
look() {
  perm=$1 hashed=$2 follow=$3 kinds= locks= any= listed= index=0; shift 3
  for path do
    if [ -L "$path" ]; then
      printf T; readlink "$path"; printf '\0'
      if [ -d "$path" ]; then kind=D; printf P; (cd -P "$path" && pwd -P) 2>/dev/null; printf '\0'
      elif [ -f "$path" ]; then kind=F
      elif [ -e "$path" ]; then kind=O
      else kind=l; fi
    elif [ -f "$path" ]; then kind=f
    elif [ -d "$path" ]; then kind=d
    elif [ -e "$path" ]; then kind=o
    else kind=-; fi
    kinds=$kinds$kind; [ $kind = - ] || any=1
    [ "$detailed" ] || continue
    if [ -w "$path" ]; then locks=$locks.; else locks=$locks''1; fi
    index=$((index + 1))
    case $kind in [fdFD]) listed=$listed' "$''{'$index'}"' ;; esac
  done
  printf 'K%s\0' "$kinds"
  [ "$any" ] || return 0
  if [ "$detailed" ]; then
    printf 'R%s\0S' "$locks"; [ -z "$listed" ] || eval "ls -ldnL $listed" 2>/dev/null; printf '\0'
  fi
  if [ "$perm" ]; then
    printf 'M\0'; find $follow "$@" -prune $perm -print0 2>/dev/null
  fi
  printf 'O\0'; strangers "$@" 2>/dev/null
  if [ "$hashed" ]; then
    find_hasher
    printf H; find $follow "$@" -prune -type f -exec $sum {} + 2>/dev/null; printf '\0'
  fi
}`;
const DETAILED = String.raw`detailed=1; [ -d "$TMPDIR" ] || TMPDIR=/tmp
printf 'W%s\n' "$(id -u) $(id -G)"; (cd -P "$TMPDIR" && pwd -P) 2>/dev/null || echo /tmp; printf '\0'`;

/** ls sorts its lines, and may print names in its own way. With the paths in its order, lines go by position. */
const inByteOrder = (paths: string[]) =>
  paths.some((path) => /[^\0-\uD7FF]/.test(path))
    ? paths.sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
    : paths.sort();

/** Takes one round trip. Gives nothing if the answers do not fit together, as when a file vanished between two tests. */
export async function inspectThroughShell(
  host: Host,
  entries: readonly Entry[],
  access: Access & { detailed?: boolean; records?: RecordQuery },
  hashed: (entry: Entry) => boolean,
): Promise<Findings | undefined> {
  const asked: Batch[] = [];
  const follows = (entry: Entry) => entry.kind === "file" && access.followLinks === true;
  const command = (entry: Entry) =>
    `look '${access.detailed ? "" : modeTest(entry)}' '${entry.kind === "file" && hashed(entry) ? 1 : ""}' '${follows(entry) ? "-L" : ""}'`;
  function* lines() {
    asked.length = 0;
    yield* [FUNCTIONS, access.detailed ? DETAILED : "detailed=", ...ownerCheck(access)];
    yield* quickHasherLines(entries.filter((entry) => entry.kind === "file" && hashed(entry)));
    for (const [look, group] of groupBy(entries, command)) {
      const paths = inByteOrder(group.map(({ path }) => path));
      const alone = paths.filter((path) => AWKWARD.test(path)).map((path) => [path]);
      for (const batch of [...batches(paths.filter((path) => !AWKWARD.test(path))), ...alone]) {
        asked.push({ paths: batch, follows: look.endsWith("'-L'") });
        yield `${look} ${words(batch)}`;
      }
    }
    if (access.records) yield* readRecordLines(access.records);
    yield ":";
  }
  const answers = readAnswers(asked);
  await execute(host, {
    lines: { [Symbol.iterator]: lines },
    sudo: access.sudo,
    shared: "reads",
    stdout: answers.push,
  });
  return answers.findings();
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
    `strangers() { find $follow "$@" -prune ! \\( ${test} \\) -print0; }`,
  ];
}
