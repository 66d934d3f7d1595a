import type { Item } from "./source";

/**
 * How the modes of a local source are sent:
 * - narrowed: without the write bits of group and others, which mostly come from the umask of a checkout;
 * - preserved: as they are;
 * - normalized: as Git checks them out under umask 022.
 */
export type ModeRule = "narrowed" | "preserved" | "normalized";

/** Node on Windows reports 0666 for every file and directory, so there modes are always normalized. */
export function applyModeRule(items: readonly Item[], rule: ModeRule, platform = process.platform): void {
  for (const item of items) {
    if (item.kind === "link") continue;
    if (rule === "normalized" || platform === "win32") {
      item.mode = item.kind === "directory" || item.mode & 0o100 ? 0o755 : 0o644;
    } else if (rule === "narrowed") item.mode &= ~0o022;
  }
}
