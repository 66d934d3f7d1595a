// What a service says about a type. docs/architecture.md says when to use which part.

import type { Api, Request } from "../../api/api";
import type { ApiError, ErrorFacts } from "../../api/api-error";
import type { Paging } from "../../api/paging";
import type { Shape } from "../../api/shapes";
import type { Input, Name, Plan, Report, Resource, Stored, Unknown, Values } from "../../framework";
import type { PlatformProvider } from "../provider/platform";
import type { TagFamily } from "../tags/families";
import type {
  ApiObject,
  BeingRead,
  Created,
  Creating,
  Deletion,
  Finding,
  Objection,
  Planning,
  Reading,
  Update,
} from "./contexts";
import type { DefaultTimeouts, Verb } from "./timeouts";

/** Picks out a refusal. Every part that is given must agree, and a code may be in any letter case. */
export interface RefusalPattern {
  readonly status?: number;
  readonly code?: string;
  /** Its `details.reason`. */
  readonly reason?: string;
  readonly message?: RegExp;
}

/** A refusal of a write that ends by itself, so the write is sent again until the limit. */
export interface RetryRule<S> extends RefusalPattern {
  readonly method?: Request["method"];
  /** For a refusal that is only worth a retry at times, such as while the parent is busy. */
  when?(error: ApiError, known: Stored<S>, api: Api): boolean | Promise<boolean>;
  /** The opposite: an answer of 500 or more that changed nothing, and that a retry will not fix. */
  readonly never?: true;
}

/** By a refusal's code, reason, missing permission or argument, or by its status as in "HTTP 409". */
export type Advice<S> = { readonly [refusal: string]: string | false | { text: string; at: Name<S> } };

/** Something about each of some attributes. */
export type ByName<S, T> = { readonly [K in Name<S>]?: T };

/** The plan's values, where one that is not known yet is missing. */
export type KnownSoFar<S> = string extends keyof S
  ? Values
  : { readonly [K in keyof Plan<S>]?: Exclude<Plan<S>[K], Unknown> };

/** What every kind has. */
export interface Declaration<S> extends Pick<Resource<S, PlatformProvider>, "doc" | "notes" | "upgrade" | "validate"> {
  /** For messages, such as "security group". */
  readonly noun: string;
  /** The vendor's newest schema version, if that is not 1. It is never raised here. */
  readonly version?: number;
  readonly attributes: S;
  /** The attribute that people know the object by, if it is not `name`. */
  readonly nameAttribute?: Name<S>;
  /** Adds `tags` and `tags_all`. */
  readonly tags?: TagFamily;
  /** Adds the `timeouts` block. */
  readonly timeouts?: DefaultTimeouts;
  /** The attribute that has the ID of the parent. All writes under one parent then run one at a time. */
  readonly lock?: Name<S>;
  readonly retries?: readonly RetryRule<S>[];
  /** What to do about a refusal. */
  advice?(verb: Verb | "read" | "list", known: Stored<S>, facts: ErrorFacts): Advice<S>;
  /** What goes with the object, such as "all its records". A plan that replaces it says so. */
  readonly loses?: string | ((prior: Stored<S>) => string);
  /** Adds `deletion_protection`. With `data`, an edit that replaces the object also needs `allow_data_loss`. */
  readonly protection?: "data" | "deletion";

  /** Adjusts the plan, and warns about it or refuses it. */
  plan?(planning: Planning<S>): void | Promise<void>;
  /** Runs when a destroy or a replacement is planned. What it refuses is refused again at the delete. */
  planDestroy?(prior: Stored<S>, report: Pick<Report<S>, "warn"> & { refuse(objection: Objection<S>): void }): void;
  /** Asks the platform before a replacement whether it would refuse the new object, and says why. */
  verify?(wanted: KnownSoFar<S>, api: Api): Promise<ByName<S, string | false | null> | undefined>;
}

export interface ListDeclaration<S, P> {
  /** By default, that of the collection. One that ends in the parent's ID is the parent, which holds the rows. */
  readonly path?: P;
  /** The field that holds the rows. Left out, it is the reply's only array. */
  readonly key?: string;
  readonly paging?: Paging;
  /** The query parameter for each attribute that the server can filter on. */
  readonly filters?: ByName<S, string>;
  /**
   * By default, large refreshes share the list.
   * - `search`: its rows lack something that a read has, or its form is a guess. It serves to find IDs, and once it
   *   has agreed with direct reads, to tell which objects have not changed.
   * - `read`: no route reads one object, so each is picked from the list.
   */
  readonly use?: "search" | "read";
  /** A refusal that says that there are none, as from a service that the tenant has not turned on. */
  readonly emptyIf?: RefusalPattern;
}

/** The values of the reply's `status` that end a wait. Any other means that work is going on. */
export interface Statuses<S, X> {
  /** Left out, a create does not wait for any. */
  readonly ready?: readonly string[];
  readonly failed: readonly string[];
  /** The platform still shows the object, but it is gone. */
  readonly deleted?: readonly string[];
  /** The platform's explanation of a failure. */
  reason?(found: ApiObject<S, X>): string | null | undefined;
}

/** How a create differs from the usual request. */
export interface Creation extends Partial<Request> {
  /** Once the object exists, failures are only warnings. An error would have Terraform destroy it. */
  readonly neverTaint?: true;
}

/** What the kinds that stand for an object in the API have. `X` is the type of `extra`, and `P` that of the paths. */
export interface ObjectDeclaration<S, X, P = string> extends Declaration<S> {
  /** Under the tenant, with attributes in braces. An entity's collection, or the own path of any other object. */
  readonly path: P;
  /** Where a POST makes the object. Left out, that is an entity's collection, and any other is PUT to its own path. */
  readonly createPath?: P;
  readonly list?: ListDeclaration<S, P>;
  /** The method that changes it in place, if that is not PUT. */
  readonly updateMethod?: "PATCH";
  /**
   * - `ignored`: the operations that replies name cannot be relied on. Only the object shows how a write goes.
   * - `nameTheObject`: a create's 202 has the new object's ID in `resourceId`.
   */
  readonly operations?: "ignored" | "nameTheObject";
  /** Fields of the reply that are no attribute, and that the functions below need. */
  readonly extra?: Shape<X>;
  readonly statuses?: Statuses<S, X>;

  /** Reads one object, where the paths do not say enough. */
  find?(finding: Finding<S, X>): Promise<ApiObject<S, X> | null>;
  /**
   * Judges a row, however it was read. Lists skip one of another type, and a read of it fails with that text.
   * A create takes over one that the platform made by itself.
   */
  judge?(found: ApiObject<S, X>): "gone" | "platformMade" | { readonly otherType: string } | false;
  /** For an import by a bare ID: finds the parents that its path needs. */
  locate?(id: string, api: Api): Promise<Partial<Stored<S>> | null>;
  /** Overrides what goes into state after any read. Undefined keeps the stored value. */
  observe?(found: ApiObject<S, X>, prior: Stored<S>, reading: Reading<S>): Partial<Stored<S>> | undefined;
  /** Values that take further requests. A refresh makes them beside its own read, and only warns if they fail. */
  readMore?(object: BeingRead<S, X>, prior: Stored<S>, reading: Reading<S>): Promise<Partial<Stored<S>>>;
  /**
   * Whether a create with `wanted` could have made this object. An answer for an attribute takes the place of comparing
   * its values. Until `isFinished`, the steps of `completeCreate` may not have run.
   */
  matches?(found: ApiObject<S, X>, wanted: Stored<S>, isFinished: boolean): boolean | ByName<S, boolean>;

  /** Checks before the create, and changes to its request. Null sends nothing, and takes over what has the key. */
  create?(input: Input<S>, creating: Creating<S, X>): Creation | null | Promise<Creation | null>;
  /** Further steps of a create, once the object is in state. */
  completeCreate?(created: Created<S, X>): Promise<void>;
  /** By default, `sendChanged()`. */
  update?(update: Update<S, X>): Promise<void>;
  /** By default, `remove()`. */
  delete?(deletion: Deletion<S, X>): Promise<void>;
}

export interface EntityDeclaration<S, X, P = string> extends ObjectDeclaration<S, X, P> {
  /** The platform answers a create with the object that has these values, if there is one. We refuse to share it. */
  readonly uniqueBy?: readonly Name<S>[];
}

export interface KeyedDeclaration<S, X, P = string> extends ObjectDeclaration<S, X, P> {
  /** The attributes that name the object. None if a tenant has just one. Joined by `/`, they are its `id`. */
  readonly key: readonly Name<S>[];
}

type NamesIn<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | NamesIn<Rest> : never;
type Mentioned<S> = { [K in keyof S]: S[K] extends { mentions?: infer N } ? Extract<N, string> : never }[keyof S];
type Strays<S, P> = Exclude<NamesIn<P> | Mentioned<S>, keyof S>;

/** Infers `S` from the attributes alone. Fails to compile if a path or a `changesWith` names one that is not there. */
export type Checked<S, P = never> = { readonly attributes: S } & ([Strays<S, P>] extends [never]
  ? unknown
  : { noSuchAttribute: Strays<S, P> });
