import type { AnyAction } from "./action";
import type { Schema } from "./attributes";
import type { Context, Log } from "./context";
import type { AnyDataSource } from "./data-source";
import type { Report } from "./diagnostics";
import type { AnyEphemeralResource } from "./ephemeral-resource";
import type { AnyFunction } from "./provider-function";
import type { AnyResource } from "./resource";
import type { Config } from "./views";

/** Types by name. Each loads on first use, so a launch pays only for those that it needs. */
export type TypesByName<T> = { readonly [name: string]: () => Promise<T> };

interface AllTypes<P> {
  readonly resources: TypesByName<AnyResource<P>>;
  readonly dataSources: TypesByName<AnyDataSource<P>>;
  readonly ephemeralResources: TypesByName<AnyEphemeralResource<P>>;
  readonly actions: TypesByName<AnyAction<P>>;
  readonly functions: TypesByName<AnyFunction>;
}

/** The types of one product. */
export type Service<P> = Partial<AllTypes<P>>;

/** Throws if two services have a type of the same kind and name, which fails the build. */
export function combineServices<P>(services: readonly Service<P>[]): AllTypes<P> {
  function combine<T>(typesOf: (service: Service<P>) => TypesByName<T> | undefined): TypesByName<T> {
    const all: Record<string, () => Promise<T>> = {};
    for (const [name, load] of services.flatMap((service) => Object.entries(typesOf(service) ?? {}))) {
      if (name in all) throw new Error(`Two services declare ${name}.`);
      all[name] = load;
    }
    return all;
  }
  return {
    resources: combine(({ resources }) => resources),
    dataSources: combine(({ dataSources }) => dataSources),
    ephemeralResources: combine(({ ephemeralResources }) => ephemeralResources),
    actions: combine(({ actions }) => actions),
    functions: combine(({ functions }) => functions),
  };
}

interface Runs<P> {
  /** `terraform test` may configure a provider once for all its plans and applies. */
  readonly servesManyRuns?: boolean;
  /** What the same configuration gave for the run before, in such a process. */
  readonly previous?: P;
}

export interface Provider<S, P> extends AllTypes<P> {
  /** The source address without its host, such as `frostmoln/frostmoln`. */
  readonly source: string;
  readonly doc: string;
  readonly attributes: S;
  validate?(config: Config<S>, report: Report<S>): void;
  /** Does no I/O. At plan time any setting may be unknown, which is not the same as unset. */
  configure(config: Config<S>, context: Report<S> & Runs<P> & { readonly log: Log }): P;
  /** Runs before every create, update, delete and action. It throws to refuse them. */
  beforeChange?(configured: P, typeName: string): void;
  /** Carries out every delete, by calling `work`. */
  aroundDelete?(context: Context<Schema, P>, work: () => Promise<void>): Promise<void>;
}

export type AnyProvider<P> = Provider<Schema, P>;

// Safe because the framework builds every value that it hands to a handler from this same schema.
export const provider = <S extends Schema, P>(declaration: Provider<S, P>) => declaration as unknown as AnyProvider<P>;
