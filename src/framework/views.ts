import type { Attribute } from "./schema";
import type { Unknown, Values } from "./value";

/** What each mode holds in each phase. Every type that a handler sees comes from this table. */
interface Views<T, L> {
  required: { config: L | Unknown; plan: L | Unknown; input: T; state: T };
  optional: { config: L | Unknown | null; plan: L | Unknown | null; input: T | null; state: T | null };
  defaulted: { config: L | Unknown | null; plan: L | Unknown; input: T; state: T };
  optionalComputed: { config: L | Unknown | null; plan: L | Unknown; input: T | null; state: T };
  computed: { config: never; plan: L | Unknown; input: never; state: T };
  writeOnly: { config: L | Unknown | null; plan: never; input: T | null; state: never };
}

type Phase = "config" | "plan" | "input" | "state";
type Cell<A, P extends Phase> = A extends Attribute<infer M, infer T, infer L> ? Views<T, L>[M][P] : never;

/** The framework's own code sees every schema as plain `Values`. */
type View<S, P extends Phase> = string extends keyof S
  ? Values
  : { readonly [K in keyof S as [Cell<S[K], P>] extends [never] ? never : K]: Cell<S[K], P> };

/** The configuration as validation and planning see it: anything may be unknown. */
export type Config<S> = View<S, "config">;
export type Plan<S> = View<S, "plan">;
/** What apply works from: the planned values plus the write-only ones, never unknown. */
export type Input<S> = View<S, "input">;
export type State<S> = View<S, "state">;

export type Name<S> = keyof S & string;

type Decided<S> = { [K in keyof S]: S[K] extends { mode: "computed" | "optionalComputed" } ? K : never }[keyof S];

/** What a handler reports: every value that the platform decides. Attributes left out keep their value. */
export type Observed<S> = Partial<State<S>> & Pick<State<S>, Decided<S> & keyof State<S>>;

/** The planned values that a plan hook may set. */
export type Derived<S> = string extends keyof S ? Partial<Values> : Partial<Pick<Plan<S>, Decided<S> & keyof Plan<S>>>;

/** State after an import or a failed create, when any attribute may still be null. */
export type Stored<S> = string extends keyof S ? Values : { readonly [K in keyof State<S>]: State<S>[K] | null };
