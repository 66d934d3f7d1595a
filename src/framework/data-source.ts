import type { Schema } from "./attributes";
import type { Call, Context } from "./context";
import { withDefaults } from "./defaults";
import type { Report } from "./diagnostics";
import { respell } from "./equality";
import type { Values } from "./value";
import type { Config, Input, Observed } from "./views";

export interface DataSource<S, P> {
  readonly doc: string;
  /** Markdown for the reference page only. Terraform is not sent it. */
  readonly notes?: string;
  readonly attributes: S;
  validate?(config: Config<S>, report: Report<S>): void;
  read(input: Input<S>, context: Context<S, P> & Report<S>): Promise<Observed<S>>;
}

export type AnyDataSource<P> = DataSource<Schema, P>;

// Safe because the framework builds every value that it hands to a handler from this same schema.
export const dataSource = <S extends Schema, P>(declaration: DataSource<S, P>) =>
  declaration as unknown as AnyDataSource<P>;

export async function readDataSource<P>(source: AnyDataSource<P>, config: Values, call: Call<P>): Promise<Values> {
  const input = withDefaults(source.attributes, config);
  const observed = await source.read(input, { ...call, error: call.diagnostics.error });
  return Object.fromEntries(
    Object.entries(source.attributes).map(([name, { type }]) => {
      const asked = input[name] ?? null;
      return [name, respell(type, observed[name] ?? asked, asked)];
    }),
  );
}
