import { sameId } from "../../api/ids";
import { type Config, isKnown, type Planning, type Report, type State, UNKNOWN } from "../../engine";
import { planBackups } from "../managed/shared";
import { planExtensions } from "./extension-plan";
import { planDatabase } from "./instance";
import type { Postgres } from "./postgres-attributes";
import { refuseDoomedSource, validateRestore } from "./restore";

export function validatePostgres(config: Config<Postgres>, report: Report<Postgres>): void {
  validateRestore(config, report);
  if (config.pitr_enabled === true && config.backup_enabled === false) {
    const cure = "Set backup_enabled = true, or pitr_enabled = false.";
    report.error("Point-in-time recovery needs backups", cure, "pitr_enabled");
  }
}

export async function planPostgres(planning: Planning<Postgres>): Promise<void> {
  const { prior, planned, action, adopt, error, warn } = planning;
  if (prior?.restore_from === null) adopt("restore_from");
  planDatabase(planning);
  planBackups(planning);
  await planExtensions(planning);
  // The second plan of a replacement, which is the only one that knows of -replace.
  if (!prior) refuseDoomedSource(planning);
  if (!prior) return;
  const source = planned.restore_from === UNKNOWN ? null : planned.restore_from?.source_instance_id;
  if (typeof source === "string" && sameId(source, prior.id)) {
    const detail = "It would be destroyed before the copy is made. Declare the copy as a resource of its own.";
    error("An instance cannot be restored from itself", detail, "restore_from");
  }
  if (action() === "replace") return;
  refuseImpossibleUpdate(prior, planning);
  const turnedOff = (["pitr_enabled", "backup_enabled"] as const).find(
    (name) => prior[name] && planned[name] === false,
  );
  if (prior.pitr_enabled && prior.backup_enabled && turnedOff) {
    warn(
      "This plan turns point-in-time recovery off",
      `${turnedOff} becomes false. That loses every point in time that a restore could go back to, and recovery cannot be turned on again for 24 hours.`,
      turnedOff,
    );
  }
}

function refuseImpossibleUpdate(prior: State<Postgres>, { planned, changed, refuse }: Planning<Postgres>): void {
  if (prior.restore_from === null && isKnown(planned.restore_from) && planned.restore_from !== null) {
    const detail =
      "A restore always makes a new instance. Remove restore_from, or declare the copy as a resource of its own.";
    refuse({ summary: "An instance that exists cannot be restored into", detail, at: "restore_from" });
  }
  if (prior.pitr_capable === false && planned.pitr_enabled === true && changed("pitr_enabled")) {
    const detail =
      "It was made without it. Remove pitr_enabled, or restore a backup into a new instance, which can have it.";
    refuse({ summary: "This instance cannot get point-in-time recovery", detail, at: "pitr_enabled" });
  }
}
