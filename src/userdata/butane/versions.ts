import type { Placed, Shape } from "../ignition/fields";
import type { Report } from "../ignition/report";
import { choices } from "../ignition/rules";

export interface ButaneVersion {
  variant: "fcos" | "flatcar";
  /** The fcos 1.x whose fields it has. */
  level: number;
  /** Its own Ignition 3.x. */
  spec: number;
}

const SPEC_OF_LEVEL = [0, 1, 2, 2, 3, 4, 5, 6];
const LEVELS = { fcos: [0, 1, 2, 3, 4, 5, 6, 7], flatcar: [4, 5] };

/** The first Ignition 3.x that has a field. */
export const specOf = ({ since = 0 }: Shape): number => SPEC_OF_LEVEL[since] ?? 0;

export function findVersion(root: Placed, variant: string, version: string, report: Report): ButaneVersion | undefined {
  if (variant !== "fcos" && variant !== "flatcar") {
    const name = /^[a-z][a-z\d-]{0,15}$/i.test(variant) ? ` \`${variant}\`` : "";
    report.error([root, "variant"], `The variant${name} is not supported`, "Write `fcos` or `flatcar`, in lower case.");
    return undefined;
  }
  const versions = LEVELS[variant].map((_, minor) => `1.${minor}.0`);
  const level = LEVELS[variant][versions.indexOf(version)];
  if (level !== undefined) return { variant, level, spec: SPEC_OF_LEVEL[level] ?? 0 };
  const name = /^\d[\d.]{0,8}(?:-experimental)?$/.test(version) ? ` ${version}` : "";
  const summary = version ? `The ${variant} version${name} is not supported` : "The version is missing";
  report.error([root, "version"], summary, `Set \`version\` to one of ${choices(versions)}.`);
  return undefined;
}

/** Why a version lacks a field, if it does. */
export function unavailable({ variant, level }: ButaneVersion, { since = 0, fcosOnly }: Shape): string | undefined {
  if (since <= level && (!fcosOnly || variant === "fcos")) return undefined;
  const minor = LEVELS[variant].findIndex((candidate) => candidate >= since);
  if (minor < 0 || (fcosOnly && variant !== "fcos")) return "Only the fcos variant has it.";
  return `It needs \`version: 1.${minor}.0\` or later.`;
}
