import { fillPlan } from "./apply";
import type { Schema } from "./attributes";
import type { Context } from "./context";
import type { Report } from "./diagnostics";
import { planCreate } from "./plan";
import type { Values } from "./value";
import type { Config, Input, Observed } from "./views";

/** What `open` made, and how to keep it alive and end it. */
export interface Opened<S, P> {
  readonly result: Observed<S>;
  /** When Terraform should call `renew`, if it still needs the result then. */
  readonly renewAt?: Date;
  /** Returns the time of the next renewal, if there is one. It cannot change the result. */
  renew?(context: Context<S, P>): Promise<Date | undefined>;
  /**
   * Runs once: when Terraform asks, or else as the plugin ends, when it has little more than a second.
   * Use this context and not that of `open`, whose signal is aborted after an interrupt.
   */
  close?(context: Context<S, P>): Promise<void>;
}

/** A value that lasts for one plan or one apply, and is never stored. It needs Terraform 1.10 or later. */
export interface EphemeralResource<S, P> {
  readonly doc: string;
  /** Markdown for the reference page only. Terraform is not sent it. */
  readonly notes?: string;
  readonly attributes: S;
  validate?(config: Config<S>, report: Report<S>): void;
  /** If it throws, nothing is closed, so it must undo its own work first. */
  open(input: Input<S>, context: Context<S, P>): Promise<Opened<S, P>>;
}

export type AnyEphemeralResource<P> = EphemeralResource<Schema, P>;

// Safe because the framework builds every value that it hands to a handler from this same schema.
export const ephemeralResource = <S extends Schema, P>(declaration: EphemeralResource<S, P>) =>
  declaration as unknown as AnyEphemeralResource<P>;

/** Terraform demands the configured values back unchanged, so only computed ones are taken from `open`. */
export const ephemeralResult = (schema: Schema, config: Values, observed: Partial<Values>): Values =>
  fillPlan(schema, planCreate(schema, config), observed);
