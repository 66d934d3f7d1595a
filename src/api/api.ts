import { type ApiError, nullIfGone } from "./api-error";
import type { Query } from "./endpoint";
import type { Shape } from "./shapes";
import type { Transport } from "./transport";

export interface Request {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Under the tenant, unless it starts with `/v1/`. */
  readonly path: string;
  readonly query?: Query;
  /** Fields that are undefined are left out, and a `Map` goes as an object. */
  readonly body?: object;
  /** Whether it is safe to send again when its answer is lost. By default, all but a POST are. */
  readonly repeatable?: boolean;
  /** Not even a 429 has it sent again. That then counts as a lost answer. */
  readonly once?: true;
  /** Picks out the 5xx answers that are plain refusals: nothing was changed, and asking again will not help. */
  isFinal?(error: ApiError): boolean;
}

export interface Reply {
  readonly status: number;
  readonly isEmpty: boolean;
  /** The length of its body. */
  readonly size: number;
  parse<T>(shape: Shape<T>): T;
}

/** The signed-in connection that all calls of a run share. */
export interface Connection {
  send(request: Request, scope: Scope): Promise<Reply>;
  /** One request to any host, through the same proxy. It carries no credential and follows no redirect. */
  readonly openUnsigned: Transport["open"];
  readonly tenantId: string;
  /** These two are fit to show. */
  readonly endpoint: string;
  readonly credential: string;
  /** Calls back whenever something in the tenant may have changed. Returns how to stop. */
  watch(wakeUp: () => void): () => void;
  /** Whether the event stream is open. */
  isWatching(): boolean;
  /** The credentials in use, to keep out of messages. */
  secrets(): readonly string[];
  /** The platform's clock, up to a second behind. */
  serverTime(): number;
  /** How long the server's rate limit has held requests up so far. */
  rateLimitedMs(): number;
  /** Emptied whenever a write starts or ends, or an operation is waited for. */
  readonly cache: Map<string, unknown>;
}

export interface Scope {
  readonly signal: AbortSignal;
  /** Values to keep out of the server's messages. */
  readonly secrets: readonly string[];
}

/** The connection as one handler uses it. */
export interface Api extends Scope {
  readonly connection: Connection;
  send(request: Request): Promise<Reply>;
  get<T>(path: string, shape: Shape<T>, query?: Query): Promise<T>;
  /** Null only if the service itself says twice that there is no such object. */
  find<T>(path: string, shape: Shape<T>): Promise<T | null>;
  withSignal(signal: AbortSignal): Api;
}

export function bindApi(connection: Connection, scope: Scope): Api {
  const send = (request: Request) => connection.send(request, scope);
  const get: Api["get"] = async (path, shape, query) => (await send({ method: "GET", path, query })).parse(shape);
  return {
    ...scope,
    connection,
    send,
    get,
    find: (path, shape) => readTwice(() => get(path, shape).catch(nullIfGone)),
    withSignal: (signal) => bindApi(connection, { ...scope, signal }),
  };
}

/** A 404 may come from a replica that lags, so a read that finds nothing is repeated. */
export const readTwice = async <T>(read: () => Promise<T | null>): Promise<T | null> => (await read()) ?? read();

/** Makes a value once until the next write. Each key must always be used with one type of value. */
export function cached<T>({ connection: { cache } }: Api, key: string, make: () => T): T {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as T;
}
