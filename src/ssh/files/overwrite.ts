// Shell lines for files that are written over others.
import { posix } from "node:path";
import { chmodEach, groupBy, onEach, quote } from "../commands/quoting";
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

/** Access is taken away before the new bytes arrive, and given only afterwards. */
export function writeInPlace(item: Item, { old, worker }: Work, staged: PathOf, access: Access): string[] {
  const { found, keepsAcl, keepsAttributes } = old.get(item) ?? {};
  const { details, readOnly, wrongOwner } = found ?? {};
  const path = quote(item.path);
  const write = `cat ${quote(staged(item))} > ${path}`;
  const takesOwner = !keepsAttributes && details && details.uid !== worker?.uid;
  const owner = access.owner ?? (takesOwner ? String(worker?.uid) : undefined);
  const chown = chownEach([item], () => item.path, { ...access, owner, followLinks: true });
  if (!details) return [write, ...chown, ...chmodEach([item])];
  const dropsAcl = details.hasAcl && !keepsAcl;
  // Writing clears the setuid and setgid bits.
  const untouched = details.mode === item.mode && item.mode <= 0o777;
  if (untouched && !readOnly && !wrongOwner && !takesOwner && !dropsAcl) return [write];
  return [...(dropsAcl ? [`setfacl -b ${path} || :`] : []), `chmod 600 ${path}`, ...chown, write, ...chmodEach([item])];
}
