import { ownerOf, type Schema } from "./attributes";
import type { Context } from "./context";
import type { Report } from "./diagnostics";
import type { Listing } from "./listing";
import type { PrivateState } from "./private-state";
import type { Config, Derived, Input, Name, Observed, Plan, State, Stored } from "./views";

export interface ResourceContext<S, P> extends Context<S, P> {
  /** Stored with the result, also beside an error. It is empty when `create` starts. */
  readonly privateState: PrivateState;
}

export interface ReadContext<S, P> extends ResourceContext<S, P> {
  /** Whether this read completes an import. */
  readonly importing: boolean;
}

export interface ApplyContext<S, P> extends ResourceContext<S, P> {
  /** The result is this plan with its unknowns filled from what the handler returns. */
  readonly planned: Plan<S>;
  /** Becomes the state if a later step throws. A create that has saved nothing leaves no state. */
  save(progress: Partial<Stored<S>>): void;
  /** Takes back what was saved, once it is certain that a create left nothing behind. */
  discard(): void;
  /** Has this argument stored as null, and not as planned, if the create fails. */
  unset(name: Name<S>): void;
}

/** The plan that the attributes' declarations give, for a hook to adjust. A hook must use no clock or random value. */
export interface Draft<S> {
  readonly config: Config<S>;
  /** Null for a create. Terraform plans a replacement twice, the second time as a create. */
  readonly prior: State<S> | null;
  readonly planned: Plan<S>;
  /** An unknown counts as changed, and on a create everything does. */
  changed(name: Name<S>): boolean;
  /** The attributes that force a replacement so far. Warn now: Terraform drops its second plan's warnings. */
  replacedBy(): readonly Name<S>[];
  set(values: Derived<S>): void;
  /** Plans the change of a create-only attribute as an update instead of a replacement. */
  adopt(name: Name<S>): void;
  /** Whether the plan so far calls `update`, and does not merely store a change. */
  updates(): boolean;
  /** Replaces the object because of a computed attribute, which is then planned as unknown. */
  replace(name: Name<S>): void;
}

export interface Change<S> {
  readonly input: Input<S>;
  readonly prior: State<S>;
  /** A removal is a change too. */
  changed(name: Name<S>): boolean;
}

/** A type whose state a `moved` block may hand to this resource. */
export interface MoveSource {
  /** The source address without its host, such as `hashicorp/null`. This provider if left out. */
  readonly provider?: string;
  readonly typeName: string;
  /** Maps its raw JSON state to ours. Keys that our schema lacks are dropped, and missing ones are filled. */
  move(
    stored: Record<string, unknown>,
    context: {
      /** The schema version of `stored`. */
      readonly version: number;
      readonly sourcePrivateState: PrivateState;
      /** Starts empty, and is stored with the result. */
      readonly privateState: PrivateState;
    },
  ): Record<string, unknown>;
}

/** Handlers return values and throw errors; the framework builds Terraform's answers from them. */
export interface Resource<S, P> {
  readonly doc: string;
  /** Markdown for the reference page only. Terraform is not sent it. */
  readonly notes?: string;
  readonly attributes: S;
  /** The schema version, 0 if left out. Adding or dropping an attribute needs no new one. */
  readonly version?: number;
  /** Migrates raw JSON state of any version. Afterwards, unknown keys are dropped and missing ones filled. */
  upgrade?(stored: Record<string, unknown>, version: number): Record<string, unknown>;
  readonly movesFrom?: readonly MoveSource[];
  /** The string attributes that identify an object and never change. Joined by `/` they are also its import ID. */
  readonly identity?: readonly Name<S>[];
  /** For import IDs of other forms. Undefined leaves the ID to `identity`. */
  parseImportId?(id: string): Partial<State<S>> | undefined;
  readonly list?: Listing<Schema, P>;

  /** Rules between attributes. It runs again at apply, when nothing is unknown any more. */
  validate?(config: Config<S>, report: Report<S>): void;
  plan?(draft: Draft<S>, context: ResourceContext<S, P> & Report<S>): void | Promise<void>;
  planDestroy?(prior: Stored<S>, context: Context<S, P> & Report<S>): void;

  /** Return null if the object was made but could not be read. The saved values then fill the plan's unknowns. */
  create(input: Input<S>, context: ApplyContext<S, P>): Promise<Observed<S> | null>;
  /** Null means definitely gone. On any doubt, throw or return the prior values. */
  read(prior: Stored<S>, context: ReadContext<S, P>): Promise<Partial<Stored<S>> | null>;
  /** Null means written but not read back. Without `update`, every argument must be create-only or local. */
  update?(change: Change<S>, context: ApplyContext<S, P>): Promise<Observed<S> | null>;
  delete(prior: Stored<S>, context: ResourceContext<S, P>): Promise<void>;
}

export type AnyResource<P> = Resource<Schema, P>;

export function resource<S extends Schema, P>(declaration: Resource<S, P>): AnyResource<P> {
  const unsent = Object.entries(declaration.attributes).find(([, attribute]) => ownerOf(attribute) === "reconciled");
  if (unsent && !declaration.update) throw new Error(`${unsent[0]} can change, but the resource has no update`);
  // Safe because the framework builds every value that it hands to a handler from this same schema.
  return declaration as unknown as AnyResource<P>;
}
