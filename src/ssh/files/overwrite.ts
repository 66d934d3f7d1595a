// Shell lines for files that are written over others.

import { posix } from "node:path";
import { groupBy } from "../../runtime/group-by";
import { onEach, quote } from "../commands/quoting";
import type { Access } from "./entry";
import type { Item } from "./source";
import type { Work } from "./upload-plan";

type PathOf = (item: Item) => string;

/** Gives staged files the ACLs and extended attributes of the old ones, where GNU cp is there to do it. */
export function copyAttributes(items: Item[], { old }: Work, staged: PathOf): string[] {
  const heirs = items.filter((item) => old.get(item)?.keepsAttributes);
  const [first] = heirs;
  if (!first) return [];
  const stageOf = (item: Item) => posix.dirname(staged(item));
  const probe = quote(posix.join(stageOf(first), `${posix.basename(stageOf(first))}-probe`));
  const copy = (item: Item) =>
    `cd ${quote(posix.dirname(item.path))}; cp --attributes-only -t ${posix.basename(stageOf(item))} ` +
    `--preserve=${old.get(item)?.keepsAcl ? "mode," : ""}xattr`;
  return [
    // Some versions of cp empty the file that they give attributes to.
    `echo > ${probe}; : > ${probe}2`,
    `if cp --attributes-only ${probe}2 ${probe} 2>/dev/null && [ -s ${probe} ]; then`,
    ...onEach("chmod u+w", heirs.filter(({ mode }) => !(mode & 0o200)).map(staged)),
    ...[...groupBy(heirs, copy)].flatMap(([command, group]) =>
      onEach(
        command,
        group.map(({ path }) => `./${posix.basename(path)}`),
        " 2>/dev/null || :",
      ),
    ),
    "fi",
  ];
}

export function chownEach(items: Item[], pathOf: PathOf, access: Access, old?: Work["old"]): string[] {
  const command = (item: Item) => {
    const [owner, group] = [access.owner ?? old?.get(item)?.uid ?? "", access.group ?? old?.get(item)?.gid];
    if (owner === "" && group === undefined) return "";
    const follows = access.followLinks && item.kind === "file";
    return `chown ${follows ? "" : "-h "}-- ${quote(group === undefined ? `${owner}` : `${owner}:${group}`)}`;
  };
  return [...groupBy(items, command)].flatMap(([chown, group]) => (chown ? onEach(chown, group.map(pathOf)) : []));
}

/** Takes off staged files the ACL that they got from their directory, where the old file had none. */
export const shedDefaultAcls = (items: Item[], { old }: Work, staged: PathOf): string[] =>
  onEach("setfacl -b", items.filter((item) => old.get(item)?.shedsDefaultAcl).map(staged), " 2>/dev/null || :");
