import { limits } from "../limits";
import { formatPath, type Problem, UserDataError } from "../problem";
import { entriesOf, isNull, itemsOf } from "../yaml/node";
import { PLACE, type Place, type Placed } from "./fields";

/** An object of a document, and the way from it to the field at fault. */
export type Site = readonly [owner: Placed, ...steps: (string | number)[]];

export interface Report {
  readonly warnings: Problem[];
  error(site: Site, summary: string, detail: string): void;
  warn(site: Site, summary: string, detail: string): void;
  /** Ends a stage: throws the errors so far, since later stages would only repeat them. */
  stopOnErrors(): void;
}

export function createReport(source: string): Report {
  const errors: Problem[] = [];
  const warnings: Problem[] = [];
  return {
    warnings,
    error(site, summary, detail) {
      if (errors.push({ source, ...locate(site), summary, detail }) === limits.reportedProblems) this.stopOnErrors();
    },
    warn(site, summary, detail) {
      if (warnings.length < limits.reportedProblems) warnings.push({ source, ...locate(site), summary, detail });
    },
    stopOnErrors() {
      if (errors.length > 0) throw new UserDataError(errors);
    },
  };
}

export function locate([owner, ...steps]: Site): Partial<Pick<Problem, "source" | "line" | "path">> {
  const place = placeThatSets(owner[PLACE], String(steps[0])) ?? owner[PLACE];
  if (!place) return {};
  let { node } = place;
  let { line } = node;
  for (const step of steps) {
    const item = typeof step === "number" ? itemsOf(node).filter((item) => !isNull(item))[step] : undefined;
    const entry = item ? { key: item, value: item } : entriesOf(node).get(String(step));
    if (!entry) break;
    line = entry.key.line;
    node = entry.value;
  }
  return { source: node.source, line, path: formatPath([...place.path, ...steps]) };
}

function placeThatSets(merged: Place | undefined, field: string): Place | undefined {
  let place = merged;
  while (place && !entriesOf(place.node).has(field)) place = place.under;
  return place;
}

/** For a message that names a second place. */
export function describeSite(site: Site): string {
  const { source, line } = locate(site);
  return line ? `on line ${line} of ${source}` : "in generated settings";
}
