import { sameId } from "../../api/ids";
import { type Config, type Draft, isKnown, type Objection, type Plan, type State, UNKNOWN } from "../../engine";
import type { Name, Report } from "../../framework";
import { notWithStandby } from "./extension-plan";
import { planDatabase, refuseParameterGroup } from "./instance";
import type { Postgres } from "./postgres-attributes";
import { validateRestore } from "./restore";

export function validatePostgres(config: Config<Postgres>, report: Report<Postgres>): void {
  validateRestore(config, report);
  if (config.pitr_enabled === true && config.backup_enabled === false) {
    const cure = "Set backup_enabled = true, or pitr_enabled = false.";
    report.error("Point-in-time recovery needs backups", cure, "pitr_enabled");
  }
}

export function planPostgres(draft: Draft<Postgres>, report: Report<Postgres>): void {
  const { prior, planned } = draft;
  if (prior?.restore_from === null) draft.adopt("restore_from");
  planDatabase(draft, report);
  if (!prior) return;
  // Only a failover moves the address, and whatever uses it would change with every update.
  if (!prior.ha_enabled && prior.private_ip) draft.set({ private_ip: prior.private_ip });

  const source = planned.restore_from === UNKNOWN ? null : planned.restore_from?.source_instance_id;
  if (typeof source === "string" && sameId(source, prior.id)) {
    const detail = "It would be destroyed before the copy is made. Declare the copy as a resource of its own.";
    report.error("An instance cannot be restored from itself", detail, "restore_from");
  }
  const turnedOff = (["pitr_enabled", "backup_enabled"] as const).find(
    (name) => prior[name] && planned[name] === false,
  );
  if (prior.pitr_enabled && prior.backup_enabled && turnedOff && draft.replacedBy().length === 0) {
    report.warn(
      "This plan turns point-in-time recovery off",
      `${turnedOff} becomes false. That loses every point in time that a restore could go back to, and recovery cannot be turned on again for 24 hours.`,
      turnedOff,
    );
  }
}

export function refusePostgresUpdate(change: {
  prior: State<Postgres>;
  planned: Plan<Postgres>;
  changed(name: Name<Postgres>): boolean;
}): Objection<Postgres> | undefined {
  const { prior, planned, changed } = change;
  if (prior.restore_from === null && isKnown(planned.restore_from) && planned.restore_from !== null) {
    return {
      summary: "An instance that exists cannot be restored into",
      detail:
        "A restore always makes a new instance. Remove restore_from, or declare the copy as a resource of its own.",
      at: "restore_from",
    };
  }
  if (prior.ha_enabled && prior.extensions && isKnown(planned.extensions) && changed("extensions"))
    return notWithStandby;
  if (prior.pitr_capable === false && planned.pitr_enabled === true && changed("pitr_enabled")) {
    return {
      summary: "This instance cannot get point-in-time recovery",
      detail:
        "It was made without it. Remove pitr_enabled, or restore a backup into a new instance, which can have it.",
      at: "pitr_enabled",
    };
  }
  return refuseParameterGroup(change);
}
