import type { Name, Objection, Planning } from "../../engine";

/** For a value that the platform once took and no longer does. An object that has it already must go on planning. */
export function reportRetired<S>(
  objection: Objection<S> & { at: Name<S> },
  { changed, refuse, warn }: Planning<S>,
): void {
  if (changed(objection.at)) refuse(objection);
  else warn(objection.summary, objection.detail, objection.at);
}
