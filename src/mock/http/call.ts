import type { Cloud } from "../cloud";
import type { ListFault } from "../platform/faults";
import type { Spell } from "../platform/ids";
import { json, type Reply } from "../platform/reply";
import type { Tenant } from "../platform/tenant";
import type { LoggedRequest } from "./request-log";

/** A request to the API, before it is authenticated. */
export interface Arrival {
  cloud: Cloud;
  request: LoggedRequest;
  origin: string;
  uploadOrigin: string;
  /** Aborts when the client hangs up. */
  hangUp?: AbortSignal;
}

/** An authenticated request to the API. */
export interface Call extends Arrival {
  /** In a lagging GET, this is a copy from the past. */
  tenant: Tenant;
  body: unknown;
  query: Partial<Record<string, string>>;
  /** The path's parameters in order, without the tenant's ID. */
  params: string[];
  spell: Spell;
  tokenExpiresAt?: number;
  /** Draws this request's list fault, once. */
  listFault(): ListFault | undefined;
}

export type Handler = (call: Call) => Reply;
/** By "METHOD /path". A path is under `/v1/tenants/{tenantId}`, unless it starts with `/v1/`. */
export type Routes = Record<string, Handler>;
/** Gives an object as the API shows it. */
export type Wire<T> = (record: T, spell: Spell, tenant: Tenant) => object;

export function show<T>({ spell, tenant }: Call, record: T, wire: Wire<T>, status = 200): Reply {
  return json(wire(record, spell, tenant), status);
}
