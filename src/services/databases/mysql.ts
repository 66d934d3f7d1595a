import { bool, computed, optionalComputed } from "../../engine";
import {
  BACKUP_POLICY,
  changeSettings,
  dataServiceNotes,
  managedService,
  NIGHTLY,
  planBackups,
  policyWhenEnabling,
  resize,
} from "../managed/shared";
import { databaseAdvice, databaseAttributes, databaseDeclaration, planDatabase } from "./instance";
import { reportRetired } from "./retired";
import { MYSQL } from "./software";

const noStandby = {
  summary: "MySQL has no high availability",
  detail:
    "The platform runs no standby for MySQL, whatever ha_enabled says. Remove ha_enabled, which replaces nothing.",
  at: "ha_enabled",
} as const;

export const mysql = managedService({
  ...databaseDeclaration(MYSQL),
  doc: "A MySQL server that the platform runs in one of your subnets.",
  notes: dataServiceNotes,
  attributes: {
    ...databaseAttributes(MYSQL, "8.4"),
    ha_enabled: optionalComputed(bool, "Has no effect. `true` is accepted only on an instance that already has it.", {
      deprecated: true,
      send: false,
      showDrift: "never",
    }),
    tls_enabled: computed(bool, "Whether the instance accepts TLS connections."),
  },
  advice: () => databaseAdvice,
  plan(planning) {
    planDatabase(planning);
    planBackups(planning);
    if (planning.config.ha_enabled === true) reportRetired(noStandby, planning);
  },
  observe: ({ shown }) => ({ backup_schedule: shown.backup_schedule ?? (shown.backup_enabled ? null : NIGHTLY) }),
  async update(update) {
    await resize(update, "storage_gb");
    await changeSettings(update, ["name", ...BACKUP_POLICY, "parameter_group_id"], policyWhenEnabling(update));
  },
});
