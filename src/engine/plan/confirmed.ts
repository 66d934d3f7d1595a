import * as v from "valibot";
import { type PrivateState, type Schema, slot } from "../../framework";
import type { Planning } from "../declare/contexts";
import { hasId } from "../values/ids";
import { fromImport } from "./imported";

/** For create-only attributes that are unset in state, as after an import: the values that the platform shows. */
export const confirmed = slot("confirmed_v1", v.record(v.string(), v.array(v.string())));

type Shown = { readonly [name: string]: readonly unknown[] | undefined };

const isUnset = (value: unknown) => [value].flat().every((element) => element === null || element === "");

/** Notes every value that the platform shows for these attributes. An `observe` may add to them. */
export function recordConfirmed(shown: Shown, prior: object, privateState: PrivateState): void {
  const entries = Object.entries(prior).flatMap(([name, stored]) => {
    const values = (isUnset(stored) && shown[name]?.filter((value) => typeof value === "string")) || [];
    return values.length > 0 ? [[name, values] as const] : [];
  });
  if (entries.length > 0)
    privateState.set(confirmed, { ...privateState.get(confirmed), ...Object.fromEntries(entries) });
}

/** Writing down what is already true replaces nothing. */
export function adoptConfirmed({ prior, planned, privateState, replaces, adopt, warn }: Planning<Schema>): void {
  const unset = Object.entries(privateState.get(confirmed) ?? {}).filter(([name]) => isUnset(prior?.[name]));
  // The platform may have shown an import only part of a set.
  const imported = (privateState.get(fromImport) ?? []).map(
    (name) => [name, [prior?.[name]].flat().filter((value) => typeof value === "string")] as const,
  );
  for (const [name, values] of [...unset, ...imported]) {
    if (!replaces(name)) continue;
    const wanted = [planned[name]].flat();
    const matching = wanted.filter((value) => typeof value === "string" && hasId(values, value));
    if (matching.length === 0 || wanted.some((value) => typeof value !== "string")) continue;
    adopt(name);
    if (matching.length === wanted.length) continue;
    warn(
      `Only part of ${name} can be confirmed`,
      `The platform shows only ${values.join(", ")}. The others are taken on trust, and nothing is installed or replaced.`,
      name,
    );
  }
}
