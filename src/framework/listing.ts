import type { Schema } from "./attributes";
import type { Context } from "./context";
import type { Values } from "./value";
import type { Input } from "./views";

/** Serves `terraform query` for a resource. Its attributes are the filters. */
export interface Listing<S, P> {
  readonly attributes: S;
  run(filter: Input<S>, context: Context<S, P>): AsyncIterable<{ name: string; state: Partial<Values> }>;
}

// Safe because the framework builds every value that it hands to a handler from this same schema.
export const listing = <S extends Schema, P>(declaration: Listing<S, P>) =>
  declaration as unknown as Listing<Schema, P>;
