// Values that the platform once took and no longer does. An object that has one must go on planning.
import type { Objection } from "../../engine";
import type { Report } from "../../framework";

/** Fails the plan of a create. For an object that has the value already it only warns. */
export function reportRetired<S>(
  { summary, detail, at }: Objection<S>,
  { prior, changed }: { readonly prior: object | null; changed: boolean },
  { error, warn }: Report<S>,
): void {
  if (!prior) error(summary, detail, at);
  else if (!changed) warn(summary, detail, at);
}
