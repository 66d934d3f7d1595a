import { createRequestLog } from "./http/request-log";
import { addDefaultGroup } from "./network/security-groups";
import { createEventHub } from "./platform/events";
import { createFaults } from "./platform/faults";
import { toUuid } from "./platform/ids";
import { createLogins } from "./platform/logins";
import { createOperations } from "./platform/operations";
import { readSettings, type SettingsInput } from "./platform/settings";
import { ACCOUNTS, emptyTenant } from "./platform/tenant";

/** All of the mock's state. A reset replaces it. */
export type Cloud = ReturnType<typeof createCloud>;

export function createCloud(initialSettings: SettingsInput) {
  const settings = readSettings(initialSettings);
  const home = emptyTenant(ACCOUNTS[0], settings);
  const tenants = [home, emptyTenant(ACCOUNTS[1], settings)];
  for (const tenant of tenants) addDefaultGroup(tenant);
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
    findTenant: (id: string) => tenants.find((tenant) => tenant.id === toUuid("ten", id)),
    stop(): void {
      operations.stop();
      for (const stream of events.streams) stream.end();
    },
  };
}
