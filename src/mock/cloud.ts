import { createRequestLog } from "./http/request-log";
import { createEventHub } from "./platform/events";
import { createFaults } from "./platform/faults";
import { toUuid } from "./platform/ids";
import { cancelScheduled, runScheduled } from "./platform/later";
import { createLogins } from "./platform/logins";
import { createOperations } from "./platform/operations";
import type { Settings, SettingsInput } from "./platform/settings";
import { ACCOUNTS, emptyTenant, type Tenant } from "./platform/tenant";

/** All of the mock's state. A reset replaces it. */
export type Cloud = ReturnType<typeof createCloud>;

export function createCloud(
  initialSettings: SettingsInput,
  { readSettings, setUp }: { readSettings(input: unknown): Settings; setUp(tenant: Tenant): void },
) {
  const settings = readSettings(initialSettings);
  const home = emptyTenant(ACCOUNTS[0], settings);
  const tenants = [home, emptyTenant(ACCOUNTS[1], settings)];
  for (const tenant of tenants) setUp(tenant);
  const events = createEventHub(settings);
  const operations = createOperations(events);
  return {
    settings,
    home,
    tenants,
    events,
    operations,
    faults: createFaults(),
    logins: createLogins(settings),
    requests: createRequestLog(),
    findTenant(id: string): Tenant | undefined {
      const uuid = toUuid("ten", id);
      return tenants.find((tenant) => tenant.id === uuid);
    },
    changeSettings: (changes: object) => Object.assign(settings, readSettings({ ...settings, ...changes })),
    /** Resolves once nothing is under way, and reads have caught up. */
    async settle(): Promise<void> {
      await operations.settle();
      for (const tenant of tenants) {
        runScheduled(tenant);
        tenant.past.length = 0;
      }
    },
    stop(): void {
      operations.stop();
      for (const tenant of tenants) cancelScheduled(tenant);
      for (const stream of events.streams) stream.end();
    },
  };
}
