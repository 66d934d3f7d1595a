// Warnings about what stays on a host when it is no longer managed.
import type { Report } from "../../framework";
import type { Backup } from "../../ssh/files/backup";
import { abridge, indented } from "./machine";

type Warn = Report<never>["warn"];

/** Gives the option that collects backups, and the function that warns of them. */
export function watchBackups(machine: string, backup: boolean | null, warn: Warn) {
  const copies = new Map<string, string>();
  return {
    onBackup: backup === false ? undefined : ({ path, copy }: Backup) => void copies.set(path, copy),
    report() {
      if (copies.size === 0) return;
      const lines = abridge([...copies].map(([path, copy]) => `${path} -> ${copy}`));
      warn(
        `Copies were kept on ${machine}`,
        `These files held bytes that Terraform did not write, so they were copied first:\n${indented(lines)}\n\n` +
          "To replace and remove such files without a copy, set backup = false.",
      );
    },
  };
}

export function warnOfSecret(machine: string, [path]: readonly string[], warn: Warn): void {
  if (!path) return;
  warn(
    `A secret was left on ${machine}`,
    `${path} was there before this resource wrote to it, so it stays, and still holds content_wo. Remove it if it is no longer needed.`,
  );
}

export function warnOfStranded(machine: string, paths: readonly string[], warn: Warn): void {
  if (paths.length === 0) return;
  warn(
    `Files were left on ${machine}`,
    `These paths no longer lead to what this resource created, so nothing was removed there:\n${indented(abridge(paths))}\n\n` +
      "If its files were moved, remove them by hand.",
  );
}
