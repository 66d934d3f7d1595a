import type { Type } from "./types";
import type { Value } from "./value";

export interface Parameter<T = unknown> {
  readonly name: string;
  readonly type: Type<T, unknown>;
  readonly doc: string;
}

export const parameter = <T>(name: string, type: Type<T, unknown>, doc: string): Parameter<T> => ({ name, type, doc });

type Arguments<Parameters> = { [K in keyof Parameters]: Parameters[K] extends Parameter<infer T> ? T : never };

/** A pure function. Terraform only calls it with wholly known arguments that are not null. */
export interface ProviderFunction<Parameters extends readonly Parameter[], Rest, Result> {
  readonly summary: string;
  readonly doc: string;
  readonly parameters: Parameters;
  readonly variadic?: Parameter<Rest>;
  readonly returns: Type<Result, unknown>;
  /** To blame one argument, throw a `Failure` whose path is that argument's index, such as `[0]`. */
  run(fixed: Arguments<Parameters>, rest: readonly Rest[]): Result | Promise<Result>;
}

export type AnyFunction = ProviderFunction<readonly Parameter[], unknown, Value>;

export const providerFunction = <const Parameters extends readonly Parameter[], Rest, Result extends Value>(
  declaration: ProviderFunction<Parameters, Rest, Result>,
): AnyFunction => declaration;
