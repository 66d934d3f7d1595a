import type { ApplyContext, Input, Name, Report, Schema, State, Stored, Type } from "../../framework";
import { ANY_UPDATE, computed } from "../declare/attributes";
import type { Reading, Writing } from "../declare/contexts";
import type { Checked, Declaration } from "../declare/declaration";
import type { PlatformProvider } from "../provider/platform";
import { resourceOf } from "./resource";

export interface Running<S> extends Writing<S>, ApplyContext<S, PlatformProvider> {
  /** Null for the first run. */
  readonly prior: State<S> | null;
}

export interface RunDeclaration<S> extends Declaration<S> {
  /** The attributes that it is imported by. Left out, it cannot be imported. */
  readonly key?: readonly Name<S>[];
  /** Does the work, for a create and for each update. Null means done but not read back. */
  run(input: Input<S>, running: Running<S>): Promise<Partial<Stored<S>> | null>;
  /** What goes into state on a refresh. Null if the work has to be done again. */
  observe(prior: Stored<S>, reading: Reading<S>): Promise<Partial<Stored<S>> | null>;
  /** Work cannot be undone, so this can only say what remains. */
  delete?(prior: Stored<S>, report: Pick<Report<S>, "warn">): void;
}

/** A step that is carried out, such as a config apply, and not an object that exists. */
export function run<S extends Schema>(declaration: RunDeclaration<NoInfer<S>> & Checked<S>) {
  // Safe because the engine builds every value that it hands over from this same declaration.
  const type = declaration as unknown as RunDeclaration<Schema>;
  return resourceOf(
    { ...type, identity: type.key ?? [] },
    {
      create: (input, context) => type.run(input, { ...context, prior: null }),
      update: ({ input, prior }, context) => type.run(input, { ...context, prior }),
      read: type.observe,
      delete: async (prior, context) => type.delete?.(prior, context),
    },
  );
}

/** A value that each run gives anew. */
export const outcome = <T, L>(type: Type<T, L>, doc: string) => computed(type, doc, { changesWith: ANY_UPDATE });
