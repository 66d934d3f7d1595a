import { bool, computed, optionalComputed } from "../../engine";
import { dataServiceNotes } from "../../engine/managed-attributes";
import { BACKUP_POLICY, NIGHTLY, policyWhenEnabling } from "../../engine/managed-backups";
import { changeSettings, managedService, resize } from "../../engine/managed-service";
import {
  databaseAdvice,
  databaseAttributes,
  databaseDeclaration,
  planDatabase,
  refuseParameterGroup,
} from "./instance";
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
    ha_enabled: optionalComputed(bool, "Has no effect. Only an instance that has `true` already may keep it.", {
      stable: true,
      deprecated: true,
      sendAs: false,
      showDrift: "never",
    }),
    tls_enabled: computed(bool, "Whether it offers TLS.", { stable: true }),
  },
  advice: () => databaseAdvice,
  plan(draft, report) {
    planDatabase(draft, report);
    if (draft.config.ha_enabled === true)
      reportRetired(noStandby, { prior: draft.prior, changed: draft.changed("ha_enabled") }, report);
  },
  refuseUpdate: (change) =>
    change.planned.ha_enabled === true && change.changed("ha_enabled") ? noStandby : refuseParameterGroup(change),
  observe: ({ shown }) => ({ backup_schedule: shown.backup_schedule ?? (shown.backup_enabled ? null : NIGHTLY) }),
  async update(update) {
    await resize(update, ["storage_gb"], ({ shown }) => shown.storage_gb === update.input.storage_gb);
    await changeSettings(update, ["name", ...BACKUP_POLICY, "parameter_group_id"], policyWhenEnabling(update));
  },
});
