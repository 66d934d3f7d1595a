import { beforeChange } from "./lag";
import type { Tenant } from "./tenant";

/** Makes a change after `ms`, or at `POST /_mock/settle` if that comes first. With 0 it makes it now. */
export function later(tenant: Tenant, ms: number, change: () => void): void {
  function run(): void {
    clearTimeout(tenant.scheduled.get(run));
    tenant.scheduled.delete(run);
    beforeChange(tenant);
    change();
  }
  if (ms === 0) change();
  else tenant.scheduled.set(run, setTimeout(run, ms));
}

/** Also makes the changes that these schedule in turn. */
export function runScheduled(tenant: Tenant): void {
  for (const run of tenant.scheduled.keys()) run();
}

export function cancelScheduled(tenant: Tenant): void {
  for (const timer of tenant.scheduled.values()) clearTimeout(timer);
  tenant.scheduled.clear();
}
