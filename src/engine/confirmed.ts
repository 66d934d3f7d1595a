import * as v from "valibot";
import { type Draft, type PrivateState, type ResourceContext, slot } from "../framework";
import { hasId } from "./ids";

/** For create-only attributes that are unset in state, as after an import: the values that the platform shows. */
const confirmed = slot("confirmed_v1", v.record(v.string(), v.array(v.string())));

type Shown = { readonly [name: string]: readonly unknown[] | undefined };

const isUnset = (value: unknown) => [value].flat().every((element) => element === null || element === "");

export function recordConfirmed(shown: Shown, prior: object, privateState: PrivateState): void {
  const entries = Object.entries(prior).flatMap(([name, stored]) => {
    const values = (isUnset(stored) && shown[name]?.filter((value) => typeof value === "string")) || [];
    return values.length > 0 ? [[name, values] as const] : [];
  });
  privateState.set(confirmed, entries.length > 0 ? Object.fromEntries(entries) : undefined);
}

/** Writing down what is already true replaces nothing. */
export function adoptConfirmed<S>(draft: Draft<S>, context: ResourceContext<S, unknown>): void {
  const shown = context.privateState.get(confirmed) ?? {};
  const valueIn = (values: object | null, name: string): unknown => values && Reflect.get(values, name);
  for (const name of draft.replacedBy()) {
    const values = shown[name];
    if (!values || !isUnset(valueIn(draft.prior, name))) continue;
    const wanted = [valueIn(draft.planned, name)].flat();
    const matching = wanted.filter((value) => typeof value === "string" && hasId(values, value));
    if (matching.length === 0 || wanted.some((value) => typeof value !== "string")) continue;
    draft.adopt(name);
    if (matching.length < wanted.length) {
      context.warn(
        `Only part of ${name} can be confirmed`,
        `The platform shows only ${values.join(", ")}. The others are taken on trust, and nothing is installed or replaced.`,
        name,
      );
    }
  }
}
