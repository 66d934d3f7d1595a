// What is checked and said before extensions change.

import * as v from "valibot";
import { listOnce } from "../../api/paging";
import { flag, many, text, textOrNull } from "../../api/shapes";
import { isKnown, nearestHint, type Planning, slot, UNKNOWN } from "../../engine";
import { readExtensions } from "./extensions";
import type { Postgres } from "./postgres-attributes";
import { databasePath } from "./software";

const catalog = {
  path: "/v1/databases/extensions",
  key: "extensions",
  item: v.object({ name: text, pgMajors: many(v.number()), requiresPreload: flag, status: textOrNull }),
};
type Offered = readonly v.InferOutput<typeof catalog.item>[];

export const without = (names: readonly string[] | null, others: readonly string[] | null): string[] =>
  (names ?? []).filter((name) => !others?.includes(name));

/** Why these cannot be installed, or "" if nothing is known against them. */
function whyNotOffered(offered: Offered, names: readonly string[], version: unknown): string {
  if (offered.length === 0) return "";
  const problems = names.flatMap((name) => {
    const entry = offered.find((one) => one.name === name);
    const all = offered.map((one) => one.name);
    if (!entry) return `The extension ${JSON.stringify(name)} is not on offer. ${nearestHint(name, all)}`;
    if (entry.status === "deprecated") return `${name} is deprecated, and can no longer be installed.`;
    if (typeof version !== "string" || entry.pgMajors.includes(Number.parseInt(version, 10))) return [];
    return `${name} is not offered for PostgreSQL ${version}, only for ${entry.pgMajors.join(", ")}.`;
  });
  return problems.join("\n");
}

const notWithStandby = {
  summary: "An instance with a standby cannot change its extensions",
  detail: "The platform installs and removes extensions only where ha_enabled is false. Leave extensions out.",
  at: "extensions",
} as const;

/** The configuration has never named extensions, and the instance began with none. Refreshes then do not ask for them. */
export const extensionsLeftOut = slot("extensions_left_out_v1", v.literal(true));

export async function planExtensions(planning: Planning<Postgres>): Promise<void> {
  const { config, prior, planned, privateState, action, set, ask, refuse, warn } = planning;
  let installed = prior?.extensions ?? null;
  if (prior && config.extensions !== null && privateState.get(extensionsLeftOut)) {
    privateState.set(extensionsLeftOut, undefined);
    // Only an update stores that.
    set({ updated_at: UNKNOWN });
    installed = (await ask((api) => readExtensions(api, databasePath(prior.id)))) ?? installed;
  }
  // A replacement is planned again as a create.
  if (!isKnown(planned.extensions) || (prior && action() === "replace")) return;
  const added = without(planned.extensions, installed);
  const removed = without(prior?.extensions ?? null, planned.extensions);
  if (added.length + removed.length === 0) return;
  if (planned.ha_enabled === true) return prior?.extensions === null ? undefined : refuse(notWithStandby);
  if (removed.length > 0) {
    const detail = `extensions no longer has ${removed.join(", ")}. That loses whatever an extension stores itself.`;
    warn("This plan removes PostgreSQL extensions", detail, "extensions");
  }
  const offered = (await ask((api) => listOnce(api, catalog))) ?? [];
  if (offered.length === 0)
    warn("The extensions could not be checked", "The platform's catalog cannot be read just now.", "extensions");
  const problem = whyNotOffered(offered, added, planned.version);
  if (problem) refuse({ summary: "Cannot install these extensions", detail: problem, at: "extensions" });
  const preloaded = offered.filter(
    ({ name, requiresPreload }) => requiresPreload && [...added, ...removed].includes(name),
  );
  if (prior && preloaded.length > 0) {
    const names = preloaded.map(({ name }) => name).join(", ");
    warn("This plan restarts the database", `The server loads ${names} when it starts.`, "extensions");
  }
}
