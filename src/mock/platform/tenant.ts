import { late } from "./refusal";
import type { CoreSettings, Settings } from "./settings";

export const ACCOUNTS = [
  { name: "home", serial: 1, apiKey: "fmk_mock_not_a_real_key" },
  { name: "other", serial: 2, apiKey: "fmk_mock_not_a_real_key_other" },
] as const;

/** Everything that the services store for a tenant. See `perTenant`. */
export type State = Map<unknown, unknown>;

export interface Tenant {
  id: string;
  userId: string;
  name: string;
  /** 1 for the home tenant, 2 for the other. */
  serial: number;
  apiKey: string;
  /** Shared by all tenants, and changed in place. */
  settings: Settings;
  /** How many records it has made. */
  created: number;
  state: State;
  /** Copies of `state` for lagging reads, oldest first, each with the time at which it stopped being true. */
  past: { until: number; state: State }[];
  /** Changes that wait for their time. See `later`. */
  scheduled: Map<() => void, NodeJS.Timeout>;
}

export function emptyTenant(account: (typeof ACCOUNTS)[number], settings: Settings): Tenant {
  return {
    ...account,
    id: `22222222-0000-4000-8000-00000000000${account.serial}`,
    userId: `33333333-0000-4000-8000-00000000000${account.serial}`,
    settings,
    created: 0,
    state: new Map(),
    past: [],
    scheduled: new Map(),
  };
}

/** Declares state that each tenant has its own copy of, and gives the function that fetches it. */
export function perTenant<T>(initial: (tenant: Tenant) => T): (tenant: Tenant) => T {
  return function of(tenant) {
    if (!tenant.state.has(of)) tenant.state.set(of, initial(tenant));
    return tenant.state.get(of) as T;
  };
}

/** RFC 3339 in whole seconds, on the platform's clock. */
export function timestamp({ clockSkew }: CoreSettings, time = Date.now()): string {
  return new Date(time + clockSkew).toISOString().replace(/\.\d+Z$/, "Z");
}

/** `quota` is one of the names in a service's `quotas`. */
export function checkQuota(tenant: Tenant, quota: string, wanted: number): void {
  const limit = tenant.settings.quota[quota] ?? Infinity;
  if (wanted > limit) throw late(403, "QuotaExceeded", `quota exceeded for ${quota}: the limit is ${limit}`);
}
