// An import reads optional arguments that the configuration need not have. It owns each once it has changed it.

import * as v from "valibot";
import { type PrivateState, type Schema, slot } from "../../framework";
import type { Planning } from "../declare/contexts";
import type { ResourceType } from "../declare/object-type";

export const fromImport = slot("from_import_v1", v.array(v.string()));

export function recordImport({ attributes }: ResourceType, privateState: PrivateState): void {
  const names = Object.keys(attributes).filter((name) => attributes[name]?.mayBeKept);
  privateState.set(fromImport, names.length > 0 ? names : undefined);
}

/** Plans no change for those that are left out, and returns their names. */
export function keepImported({ config, prior, privateState, changed, adopt, set }: Planning<Schema>): string[] {
  const imported = (prior && privateState.get(fromImport)) ?? [];
  const leftOut = imported.filter((name) => config[name] === null);
  for (const name of leftOut) {
    set({ [name]: prior?.[name] ?? null });
    adopt(name);
  }
  const untouched = imported.filter((name) => !changed(name));
  privateState.set(fromImport, untouched.length > 0 ? untouched : undefined);
  return leftOut;
}

/** The new object of a replacement gets only what the configuration says. */
export function dropKept(kept: readonly string[], label: string, { planned, set, warn }: Planning<Schema>): void {
  const lost = kept.filter((name) => planned[name] !== null);
  for (const name of lost) set({ [name]: null });
  if (lost.length === 0) return;
  warn(
    `The ${label} will be recreated without its ${lost.join(", ")}`,
    "An import read these, and the configuration leaves them out. Add them to give the new one the same values.",
  );
}
