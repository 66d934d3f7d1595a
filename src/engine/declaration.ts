// What a service says about a type of API object, and what its functions are handed.
import type { Api, Reply, Request } from "../api/api";
import type { ApiError, ErrorFacts } from "../api/api-error";
import type { Paging } from "../api/paging";
import type { Limit } from "../api/poll";
import type { Shape, Tags } from "../api/shapes";
import type { Change, Config, Context, Input, Name, Plan, PrivateState, Resource, State, Stored } from "../framework";
import type { PlatformProvider } from "./platform";
import type { Body } from "./request-body";
import type { TagFamily } from "./tag-families";
import type { DefaultTimeouts } from "./timeouts";

/** An object as one reply shows it. */
export interface Found<S, X> {
  /** The platform's ID, or the key of a keyed object. */
  readonly id: string;
  readonly name: string | null;
  readonly status: string | null;
  readonly createdAt: string | null;
  /** The user's and others', without the platform's own. Null if the type has none, or they could not be read. */
  readonly tags: Tags | null;
  /** The attributes that the reply says something about. */
  readonly shown: Partial<Stored<S>>;
  /** What the declaration's `extra` took from the reply. */
  readonly extra: X;
}

export interface ListDeclaration<S> {
  /** By default, the path that creates go to. */
  readonly path?: string;
  /** The field that holds the rows. Left out, it is the reply's only array. */
  readonly key?: string;
  readonly paging?: Paging;
  /** The query parameter for each attribute that the server can filter on. */
  readonly filters?: { readonly [K in Name<S>]?: string };
  /** Filters that every request must have. */
  readonly within?: { readonly [K in Name<S>]?: string };
  /** Its rows lack something that a read has, or its form is a guess. Refreshes then do not use it. */
  readonly partial?: true;
  /** The list of the parents, where each row holds this list too. Refreshes then share that one. */
  readonly inParents?: { readonly path: string; readonly key: string };
  /** False if its rows are not enough to import by, so that `terraform query` is not offered. */
  readonly queryable?: false;
}

export interface Route<S> {
  /** Under the tenant, with attributes in braces. An entity's collection, or a keyed object's own path. */
  readonly path: string;
  readonly list?: ListDeclaration<S>;
  /** There is no route that reads one object, so it is picked from the list. */
  readonly read?: "list";
  /** The method that changes it in place. */
  readonly update?: "PUT" | "PATCH";
  /** An update replaces the whole object, so it sends every argument and not only the changes. */
  readonly updatesWhole?: true;
  /** The field that has the object in a create's reply, if the reply is not the object itself. */
  readonly createReplyKey?: string;
  /** A create's 202 has the new object's ID in `resourceId`. */
  readonly idInOperation?: true;
  /** The operations that replies name cannot be relied on. Only the object shows how a write goes. */
  readonly ignoreOperations?: true;
  /** The field that has the time of creation, if it is not `createdAt`. */
  readonly createdField?: string;
  readonly headers?: Request["headers"];
}

/** The values of the reply's `status` that end a wait. Any other means that work is going on. */
export interface Statuses<S, X> {
  readonly ready: readonly string[];
  readonly failed: readonly string[];
  /** The platform still shows the object, but it is gone. */
  readonly deleted?: readonly string[];
  /** The platform's explanation of a failure. */
  reason?(found: Found<S, X>): string | null | undefined;
}

/** Picks out a refusal. Every part that is given must agree, and a code may be in any letter case. */
export interface RefusalPattern {
  readonly status?: number;
  readonly code?: string;
  /** Its `details.reason`. */
  readonly reason?: string;
  readonly message?: RegExp;
}

export interface RetryableRefusal<S> extends RefusalPattern {
  readonly method?: Request["method"];
  /** For a refusal that is only worth a retry at times, such as while the parent is busy. */
  when?(error: ApiError, known: Stored<S>, api: Api): boolean | Promise<boolean>;
}

/** Why something will not be done. The plan gives it as a warning, since an error would also block a destroy. */
export interface Objection<S> {
  readonly summary: string;
  readonly detail: string;
  readonly at?: Name<S>;
}

/** A limit that the platform probably has. It is checked when a create or a replacement is planned. */
export interface InferredLimit<S> {
  readonly attribute: Name<S> | "tags";
  readonly most: number;
  /** Such as "bytes in base64". */
  readonly unit: string;
  /** Undefined if it is not known yet. */
  measure(values: Partial<Config<S>>, tags: Tags): number | undefined;
}

export interface Reading<S> extends Context<S, PlatformProvider> {
  readonly api: Api;
  readonly privateState: PrivateState;
  readonly importing: boolean;
  /** The object is being described for `terraform query`. That counts as an import too. */
  readonly listing?: true;
}

export interface Writing<S> extends Reading<S> {
  /** The limit on one wait. `fallback` stands in for the type's default. */
  limit(fallback?: string): Limit;
}

export interface Creating<S, X> extends Writing<S> {
  /** The usual request. */
  readonly request: Request & { readonly body: Body };
  readonly tags: Tags | undefined;
  /** For a keyed object, the one that has its key already. */
  readonly existing: Found<S, X> | undefined;
}

/** How a create differs from the usual request. */
export interface Creation extends Partial<Request> {
  /** Once the object exists, failures are only warnings. An error would have Terraform destroy it. */
  readonly neverTaint?: true;
}

/** One object that is being written to. */
export interface Target<S, X> extends Writing<S> {
  readonly id: string;
  readonly path: string;
  /** One read. Null does not prove that the object is gone. */
  find(api?: Api): Promise<Found<S, X> | null>;
  /** Throws if the object is gone. */
  get(api?: Api): Promise<Found<S, X>>;
  /** Sends a write and waits for its operation. `isDone` decides if there is none, or if the answer is lost. */
  write(request: Request, isDone?: (found: Found<S, X>) => boolean): Promise<void>;
  /** Reads until the test passes. `what` ends the sentence "It was still waiting for…". */
  waitFor(what: string, test: (found: Found<S, X>) => boolean, limit?: Limit): Promise<Found<S, X>>;
  /** Waits for one of the declared `ready` statuses, and throws on a `failed` one. */
  awaitReady(limit?: Limit): Promise<Found<S, X>>;
}

interface Saving<S> {
  /** Puts values into state, where they stay if a later step fails. */
  save(progress: Partial<Stored<S>>): void;
}

export interface Created<S, X> extends Target<S, X>, Saving<S> {
  readonly input: Input<S>;
  readonly tags: Tags | undefined;
  /** Null if it was lost, or if nothing was sent. */
  readonly reply: Reply | null;
}

export type Part<S> = Name<S> | "tags";

export interface Update<S, X> extends Target<S, X>, Change<S>, Saving<S> {
  /**
   * Runs `write` if any of these attributes changed, then saves their new values. It is handed the usual body for the
   * changes. With "tags" among them, that has the whole set if the object does not have it already.
   */
  step(names: readonly Part<S>[], write: (body: Body) => Promise<unknown>): Promise<void>;
  /** A step that sends the usual body, by default with the route's `update` method to the object's path. */
  send(names: readonly Part<S>[], request?: Partial<Request>): Promise<void>;
}

export interface Deletion<S, X> extends Target<S, X> {
  readonly prior: Stored<S>;
  /** Sends the usual DELETE, or the given request in its place, and waits until the object is gone. */
  remove(request?: Partial<Request>): Promise<void>;
  /** The same wait with no request, for an object that is being deleted already. */
  awaitGone(): Promise<void>;
}

export interface Finding<S, X> {
  readonly api: Api;
  readonly id: string;
  readonly known: Partial<Stored<S>>;
  /** A refresh may use an answer that is `cached`. Any other read must ask the platform. */
  readonly refreshing: boolean;
  /** The usual read. */
  read(): Promise<Found<S, X> | null>;
  /** Reads an object from JSON that was fetched or put together in another way. */
  parse(json: unknown): Found<S, X>;
}

type FromFramework =
  "doc" | "notes" | "attributes" | "upgrade" | "identity" | "parseImportId" | "validate" | "plan" | "planDestroy";

/** What entities and keyed objects have in common. docs/architecture.md says when to use which part. */
export interface Declaration<S, X> extends Pick<Resource<S, PlatformProvider>, FromFramework> {
  /** For messages, such as "security group". */
  readonly noun: string;
  /** The vendor's newest schema version. It is never raised here. */
  readonly version: number;
  readonly route: Route<S>;
  /** Fields of the reply that are no attribute, and that the functions below need. */
  readonly extra?: Shape<X>;
  /** The attribute that people know the object by, if it is not `name`. */
  readonly nameAttribute?: Name<S>;
  /** Adds `tags` and `tags_all`. */
  readonly tags?: TagFamily;
  /** Adds the `timeouts` block. */
  readonly timeouts?: DefaultTimeouts;

  /** A create waits for `ready`, and a delete until the object is gone. */
  readonly statuses?: Statuses<S, X>;
  /** The attribute that has the ID of the parent. All writes under one parent then run one at a time. */
  readonly lock?: Name<S>;
  /** Refusals of a write that end by themselves. The write is sent again until the limit. */
  readonly retryable?: readonly RetryableRefusal<S>[];
  /** Answers of 500 and up that changed nothing, and that a retry will not mend. */
  readonly finalRefusals?: readonly RefusalPattern[];
  /** What to do about a refusal, by its code, its reason or the argument at fault. `at` blames an argument. */
  advice?(
    verb: string,
    known: Stored<S>,
    facts: ErrorFacts,
  ): { readonly [code: string]: string | false | { text: string; at: Name<S> } };

  /** What goes with the object, such as "all its records". A plan that replaces it says so. */
  readonly loses?: string | ((prior: Stored<S>) => string);
  readonly inferredLimits?: readonly InferredLimit<S>[];
  /** Like an attribute's `verify`, for what depends on several. */
  verify?(planned: Plan<S>, api: Api): Promise<Objection<S> | undefined>;
  /** The plan warns of it, and the apply fails with it before any request. */
  refuseUpdate?(change: {
    prior: State<S>;
    planned: Plan<S>;
    changed(name: Name<S>): boolean;
  }): Objection<S> | undefined;
  /** The same for a destroy, and so for a replacement. */
  refuseDelete?(prior: Stored<S>): Objection<S> | undefined;

  /** Reads one object, where the route does not say enough. */
  find?(finding: Finding<S, X>): Promise<Found<S, X> | null>;
  /** For types that share a collection: says so if the object is of another. Lists skip it, and a read fails. */
  otherType?(found: Found<S, X>): string | undefined;
  /** For an import by a bare ID: finds the parents that its path needs. */
  locate?(id: string, api: Api): Promise<Partial<Stored<S>> | null>;
  /** Overrides what goes into state after any read. Undefined keeps the stored value. */
  observe?(found: Found<S, X>, prior: Stored<S>, reading: Reading<S>): Partial<Stored<S>>;
  /** Values that take further requests. A refresh makes them beside its read of the object. */
  readMore?(path: string, prior: Stored<S>, reading: Reading<S>): Promise<Partial<Stored<S>>>;
  /** For an attribute with `showDrift`: every value that the platform shows, if there can be several. */
  confirms?(found: Found<S, X>): { readonly [K in Name<S>]?: readonly (string | null)[] };

  /** Checks before the create, and changes to its request. Null sends nothing, and takes over what exists. */
  create?(input: Input<S>, creating: Creating<S, X>): Creation | null | Promise<Creation | null>;
  /** Further steps of a create, once the object is in state and before the wait for its status. */
  completeCreate?(created: Created<S, X>): Promise<void>;
  /** Runs last, to warn about the new object or to add values to state. It must not throw. */
  reviewCreate?(found: Found<S, X>, created: Created<S, X>): Promise<void>;
  /** Whether a create could have made this object, beyond what the attributes show. */
  matches?(found: Found<S, X>, wanted: Stored<S>): boolean;
  /** Arguments that this create leaves to `completeCreate`, so that the new object need not show them. */
  sentLater?(wanted: Stored<S>): readonly Name<S>[];
  /** Tags that the platform copies onto a new object, beside the tenant's defaults. */
  inheritedTags?(known: Stored<S>, api: Api): Promise<Tags>;
  /** Nothing tells its object from somebody else's, so one whose create went unanswered is only named. */
  readonly neverAdopt?: true;

  /** By default, one request with all the changes. */
  update?(update: Update<S, X>): Promise<void>;
  /** By default, `remove()`. */
  delete?(deletion: Deletion<S, X>): Promise<void>;
  /** A completed operation does not show that a delete is done. This is so for all with `statuses`. */
  readonly waitUntilGone?: true;
}

export interface EntityDeclaration<S, X> extends Declaration<S, X> {
  /** The platform answers a create with the object that has these values, if there is one. We refuse to share it. */
  readonly uniqueBy?: readonly Name<S>[];
  /** With `uniqueBy`: whether such an object is one that the platform made by itself, which is then taken over. */
  takesOver?(found: Found<S, X>): boolean;
}

export interface KeyedDeclaration<S, X> extends Declaration<S, X> {
  /** The attributes that name the object. None if a tenant has just one. */
  readonly key: readonly Name<S>[];
  /** Makes the `id` attribute, from a template or a function. Left out, the reply has it or there is none. */
  readonly id?: string | ((known: Stored<S>, api: Api) => string);
  /** Where a POST makes the object. Left out, a PUT to its own path does, and later ones change it. */
  readonly createPath?: string;
  /** A PUT may write over what it finds. By default that is an error, with the advice to import. */
  readonly overwrites?: true;
}
