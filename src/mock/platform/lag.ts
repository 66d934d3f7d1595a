import type { State, Tenant } from "./tenant";

/** Changes this close together, as a share of the lag, show at the same moment. It bounds the copies that are kept. */
const RESOLUTION = 1 / 20;

/** A deep copy that keeps classes and circular references. Functions, dates and bytes are shared. */
function copyState(tenant: Tenant): State {
  const copies = new Map<unknown, unknown>();

  function copyOf(value: unknown): unknown {
    if (typeof value !== "object" || value === null || value === tenant) return value;
    if (value instanceof Date || ArrayBuffer.isView(value)) return value;
    if (!copies.has(value)) copies.set(value, emptyLike(value));
    return copies.get(value);
  }

  const state = copyOf(tenant.state) as State;
  // The loop also visits the entries that it adds, so a long chain of records needs no recursion.
  for (const [from, to] of copies) {
    if (from instanceof Map && to instanceof Map) for (const [key, value] of from) to.set(copyOf(key), copyOf(value));
    else if (from instanceof Set && to instanceof Set) for (const value of from) to.add(copyOf(value));
    else {
      const fields = to as Record<string, unknown>;
      for (const key of Object.keys(fields)) fields[key] = copyOf(fields[key]);
    }
  }
  return state;
}

/** Maps and sets come back empty. Other objects still hold the original's values. */
function emptyLike(value: object): object {
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (Array.isArray(value)) return [...value];
  return Object.setPrototypeOf({ ...value }, Object.getPrototypeOf(value));
}

/** The tenant as it is now, which later changes do not reach. */
export const frozenCopy = (tenant: Tenant): Tenant => ({ ...tenant, state: copyState(tenant) });

/** Runs before anything changes a tenant's state. It costs nothing unless a lag is set. */
export function beforeChange(tenant: Tenant): void {
  const { readLag, listLag } = tenant.settings;
  const longest = Math.max(readLag, listLag);
  const now = Date.now();
  while (tenant.past[0] && tenant.past[0].until <= now - longest) tenant.past.shift();
  if (longest === 0) return;
  const sinceLastCopy = now - (tenant.past.at(-1)?.until ?? -Infinity);
  if (sinceLastCopy > (readLag || listLag) * RESOLUTION) tenant.past.push({ until: now, state: copyState(tenant) });
}

/** The tenant as it was `lag` ms ago. */
export function asOf(tenant: Tenant, lag: number): Tenant {
  if (lag === 0) return tenant;
  const time = Date.now() - lag;
  const copy = tenant.past.find(({ until }) => until > time);
  return copy ? { ...tenant, state: copy.state } : tenant;
}
