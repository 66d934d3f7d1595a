import type { Schema } from "./attributes";
import type { At, Diagnostics } from "./diagnostics";

export type Log = (level: "trace" | "debug" | "info" | "warn" | "error", message: string) => void;

/** What every handler is given. `P` is what the provider's `configure` returned. */
export interface Context<S, P> {
  readonly provider: P;
  /** Such as `frostmoln_vpc`. */
  readonly typeName: string;
  /** Aborted on Ctrl-C. Terraform then waits for the handler, so it should throw within seconds. */
  readonly signal: AbortSignal;
  /** Appears under `TF_LOG`. */
  readonly log: Log;
  warn(summary: string, detail: string, at?: At<S>): void;
}

/** One call from Terraform, as the framework's own steps see it. */
export interface Call<P> extends Context<Schema, P> {
  readonly diagnostics: Diagnostics;
  /** Aborted when the answer must go out although the handler has not returned. */
  readonly abandoned?: AbortSignal;
}
