import { childPath, isDirectory, shortDigest } from "../../ssh/files/entry";
import type { Source } from "../../ssh/files/source";
import { entriesOf, type Manifest } from "./manifest";

const NAMED = 3;

/** Says which files of a tree an apply will add, change and remove. The plan itself shows only a digest. */
export function describeTreeChanges({ items }: Source, earlier: Manifest): string | undefined {
  if (items[0].kind !== "directory") return undefined;
  const prefix = childPath(earlier.root, "");
  const sent = entriesOf(earlier).filter((entry) => !isDirectory(entry) && entry.path.startsWith(prefix));
  const dropped = new Map(sent.map((entry) => [entry.path.slice(prefix.length), entry]));
  const added: string[] = [];
  const changed: string[] = [];
  for (const { path, kind, mode, digest = "" } of items.filter((item) => !isDirectory(item))) {
    const before = dropped.get(path);
    dropped.delete(path);
    const hasOtherMode = before?.inherited === undefined && before?.mode !== mode;
    if (!before) added.push(path);
    else if (before.kind !== kind || before.digest !== shortDigest(digest) || hasOtherMode) changed.push(path);
  }
  const removed = [...dropped.keys()];
  const lines = Object.entries({ add: added, change: changed, remove: removed }).map(([verb, names]) => {
    const rest = names.length > NAMED ? ` and ${names.length - NAMED} more` : "";
    return `${names.length} to ${verb}${names.length > 0 ? `: ${names.slice(0, NAMED).join(", ")}${rest}` : ""}`;
  });
  return added.length + changed.length + removed.length > 0 ? lines.join("\n") : undefined;
}
