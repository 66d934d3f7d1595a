// What the functions in a declaration are handed.
import type { Api, Reply, Request } from "../../api/api";
import type { WatchedChange } from "../../api/change";
import type { Limit } from "../../api/poll";
import type { Tags } from "../../api/shapes";
import type {
  ApplyContext,
  Change,
  Draft,
  Input,
  Name,
  Report,
  ResourceContext,
  Schema,
  Stored,
} from "../../framework";
import type { Body } from "../codec/request-body";
import type { PlatformProvider } from "../provider/platform";
import type { Duration } from "./duration";

/** An object as one reply shows it. */
export interface ApiObject<S, X> {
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

/** Why an apply is sure to fail. */
export interface Objection<S> {
  readonly summary: string;
  readonly detail: string;
  readonly at?: Name<S>;
}

export interface Planning<S> extends Omit<Draft<S>, "replacedBy">, ResourceContext<S, PlatformProvider>, Report<S> {
  /** Terraform plans a replacement twice, the second time with no `prior`. An `update` may change nothing. */
  action(): "create" | "update" | "replace";
  changed(name: Name<S> | "timeouts"): boolean;
  /** Whether the change of this attribute is a reason for the replacement. */
  replaces(name: Name<S>): boolean;
  /** Fails the plan. Under `strict_replacement = false` it only warns of a replacement or an update. */
  refuse(objection: { summary: string; detail: string; at?: Name<S> }): void;
  /** After an import, stores values that the API does not show instead of replacing, and warns if there are any. */
  takeOnTrust(names: readonly Name<S>[], summary: string, detail: string): void;
  /** Undefined if the platform cannot be asked or does not answer. The plan then goes on without it. */
  ask<T>(question: (api: Api) => Promise<T>): Promise<T | undefined>;
}

/** For a function that plans some attributes of several types. The compiler then accepts a type that has more. */
export type PartialPlanning<S> = Pick<Planning<S>, keyof Planning<S>>;

export interface Reading<S> extends ResourceContext<S, PlatformProvider> {
  readonly api: Api;
  readonly importing: boolean;
}

export interface BeingRead<S, X> {
  readonly id: string;
  readonly path: string;
  /** The read of the object itself, which may still be going on. Null if that does not find it. */
  readonly found: Promise<ApiObject<S, X> | null>;
}

export interface Writing<S> extends Reading<S> {
  /** The limit on one wait. `fallback` stands in for the type's default. */
  limit(fallback?: Duration): Limit;
}

export interface Creating<S, X> extends Writing<S> {
  /** The usual request. */
  readonly request: Request & { readonly body: Body };
  readonly tags: Tags | undefined;
  /** For a keyed object or a setting, the one that is there already. */
  readonly existing: ApiObject<S, X> | null;
}

/** The ways to read, write and wait for one object. */
export interface ObjectHandle<S, X> extends Writing<S> {
  readonly id: string;
  readonly path: string;
  /** Null if two reads do not find it. */
  find(api?: Api): Promise<ApiObject<S, X> | null>;
  /** Throws if the object is gone. */
  get(api?: Api): Promise<ApiObject<S, X>>;
  /** Sends a write and waits for its operation. Its path is by default the object's. */
  write(request: Optional<Request, "path">): Promise<void>;
  /** Sends a write and watches the object until it is done. */
  change(work: Omit<WatchedChange<ApiObject<S, X>>, "read">, limit?: Limit): Promise<void>;
  /** Reads until the test passes. `what` ends the sentence "It was still waiting for…". */
  waitFor(what: string, test: (found: ApiObject<S, X>) => boolean, limit?: Limit): Promise<ApiObject<S, X>>;
  /** Waits for one of the declared `ready` statuses, and throws on a `failed` one. */
  awaitReady(): Promise<ApiObject<S, X>>;
}

type Optional<T, K extends keyof T> = Omit<T, K> & Partial<Pick<T, K>>;
type Saving<S> = Pick<ApplyContext<S, PlatformProvider>, "save">;

export interface Created<S, X> extends ObjectHandle<S, X>, Saving<S> {
  readonly input: Input<S>;
  readonly tags: Tags | undefined;
  /** Null if it was lost, or if nothing was sent. */
  readonly reply: Reply | null;
  /** Ends the create's own waiting, and gives the object as state will have it. Null if it cannot be read. */
  settled(): Promise<ApiObject<S, X> | null>;
}

export type Part<S> = Name<S> | "tags";

export interface Update<S, X> extends ObjectHandle<S, X>, Change<S>, Saving<S> {
  /**
   * Runs `write` if any of these attributes changed, then saves their new values. It is handed the usual body for the
   * changes. With "tags" among them, that has the whole set if the object does not have it already.
   */
  step(names: readonly Part<S>[], write: (body: Body) => Promise<unknown>): Promise<void>;
  /** A step that sends the usual body, by default with `updateMethod` to the object's path. */
  send(names: readonly Part<S>[], request?: Partial<Request>): Promise<void>;
  /** A step for all that no earlier step has named. By default it is sent in the usual way. */
  sendChanged(write?: (body: Body) => Promise<unknown>): Promise<void>;
}

export interface Deletion<S, X> extends ObjectHandle<S, X> {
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
  read(): Promise<ApiObject<S, X> | null>;
  /** Reads an object from JSON that was fetched or put together in another way. */
  parse(json: unknown): ApiObject<S, X>;
}

/** What the engine's own steps of a create or an update work with. */
export type Applying = ApplyContext<Schema, PlatformProvider> & Writing<Schema>;
