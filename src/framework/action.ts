import type { Schema } from "./attributes";
import type { Context } from "./context";
import type { Report } from "./diagnostics";
import type { Config, Input } from "./views";

/** Something to do, with no state and no result. It needs Terraform 1.14 or later. */
export interface Action<S, P> {
  readonly doc: string;
  readonly attributes: S;
  validate?(config: Config<S>, report: Report<S>): void;
  /** Each `progress` message is shown to the user at once. */
  invoke(input: Input<S>, context: Context<S, P> & { progress(message: string): void }): Promise<void>;
}

export type AnyAction<P> = Action<Schema, P>;

// Safe because the framework builds every value that it hands to a handler from this same schema.
export const action = <S extends Schema, P>(declaration: Action<S, P>) => declaration as unknown as AnyAction<P>;
