// Warnings about what stays on a host when it is no longer managed.
import type { Report } from "../../framework";
import type { Entry } from "../../ssh/files/entry";
import { abridge, indented } from "./machine";

type Warn = Report<never>["warn"];

export function warnOfSecret(machine: string, entries: readonly Entry[], warn: Warn): void {
  const path = entries.find(({ kind, created }) => kind === "file" && !created)?.path;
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
