import type { Api, Request } from "../api/api";
import type { ListRoute } from "../api/paging";
import type { Limit } from "../api/poll";
import type { Tags } from "../api/shapes";
import type { Change, Context, Input, Name, Observed, PrivateState, Resource, State, Stored } from "../framework";
import type { identifier } from "./ids";
import type { PlatformProvider } from "./platform";
import type { TagFamily } from "./tag-families";
import type { tagAttributes } from "./tags";
import type { DefaultTimeouts, timeoutsBlock } from "./timeouts";

/** What the shared code needs to know of an object in the API. */
export interface ApiObject {
  readonly id: string;
  readonly name?: string;
  readonly status?: string | null;
  readonly createdAt?: string | null;
  readonly tags?: Tags;
}

/** Where the objects of a type live. A `collection` is one. */
export interface Store<W> {
  readonly path: string;
  find(api: Api, id: string): Promise<W | null>;
  /** Tells stores apart that share a path and list different objects. */
  readonly scope?: string | null;
  /** Needed unless the type has `idFor`. */
  list?(api: Api): Promise<readonly W[]>;
  refresh?(api: Api, id: string): Promise<W | null>;
}

export interface Reading<S> extends Context<S, PlatformProvider> {
  readonly api: Api;
  readonly privateState: PrivateState;
  readonly importing: boolean;
}

export interface Writing<S> extends Reading<S> {
  /** For each wait. `fallback` stands in for the type's default. */
  limit(fallback?: string): Limit;
}

export interface Update<S> extends Change<S> {
  readonly id: string;
  /**
   * Runs `write` if any of these attributes changed, then saves their new values, so that a later failure keeps them.
   * With "tags" among them, `write` is handed the whole set to send, or undefined if the object already has it.
   */
  step(names: readonly (Name<S> | "tags")[], write: (tags: Tags | undefined) => Promise<unknown>): Promise<void>;
  save(progress: Partial<State<S>>): void;
}

/**
 * A type of Frostmoln object. The declaration says what is particular to it; `objectResource` adds tags, timeouts,
 * import, listing, waiting, and the recovery of a create whose outcome is unknown.
 */
export interface ObjectType<S, W extends ApiObject>
  extends Pick<
    Resource<S, PlatformProvider>,
    "doc" | "attributes" | "version" | "upgrade" | "identity" | "parseImportId" | "validate" | "plan" | "planDestroy"
  > {
  /** For messages, such as "security group". */
  readonly noun: string;
  /** Adds `tags` and `tags_all`. */
  readonly tags?: TagFamily;
  /** Adds the `timeouts` block. A type without it is written synchronously. */
  readonly timeouts?: DefaultTimeouts;
  /** Serves `terraform query`. */
  readonly listed?: ListRoute<W>;
  /** What to do about a refusal, by its code or by the argument at fault. */
  advice?(verb: string, known: Stored<S>): { readonly [code: string]: string };

  store(known: Stored<S>): Store<W>;
  /** For an object that its arguments name, and that has no ID of its own. */
  idFor?(known: Stored<S>): string;
  observe(object: W, prior: Stored<S>, reading: Reading<S>): Omit<Observed<S>, "id">;
  /** Further requests of a refresh, made side by side with the object's own. */
  readMore?(id: string, prior: Stored<S>, reading: Reading<S>): Promise<Partial<State<S>>>;
  /** Create-only values that the platform shows but a refresh leaves null. Setting one of them replaces nothing. */
  confirms?(object: W): { readonly [K in Name<S>]?: readonly (string | null)[] };

  /** The body to POST to the store, or a whole request. Null if the object is there already. */
  create(input: Input<S>, tags: Tags | undefined, writing: Writing<S>): Creation | Promise<Creation>;
  /** Whether a create with these arguments could have made this object. */
  matches(object: W, wanted: Stored<S>): boolean;
  /** A match alone never shows that the object is this create's. */
  readonly neverAdopt?: true;
  /** The platform may answer a create with an older object, which is then wanted or refused. */
  readonly existing?: "wanted" | "refused";
  /** Further writes of a create, once the object is in state. */
  completeCreate?(id: string, input: Input<S>, tags: Tags | undefined, writing: Writing<S>): Promise<void>;
  /** Warnings about the new object. It must not throw. */
  reviewCreate?(object: W, input: Input<S>, writing: Writing<S>): Promise<void>;

  update?(update: Update<S>, writing: Writing<S>): Promise<void>;
  /** By default, a DELETE under the store's path, waited for. */
  delete?(id: string, prior: Stored<S>, writing: Writing<S>): Promise<void>;
}

export type Creation = (Partial<Request> & { readonly body: object }) | null;

/** The attributes that the shared code works with. */
export type Shared = ReturnType<typeof tagAttributes> & {
  id: ReturnType<typeof identifier>;
  timeouts: ReturnType<typeof timeoutsBlock>;
};

export type AnyObjectType = ObjectType<Shared, ApiObject>;
