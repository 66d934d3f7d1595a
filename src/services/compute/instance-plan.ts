import { createHash } from "node:crypto";
import * as v from "valibot";
import { isBlank, type Planning, slot, UNKNOWN } from "../../engine";
import type { Attributes } from "./instance-attributes";
import { platformAdditions } from "./instance-first-boot";
import { planName } from "./instance-name";
import { checkLikelyLimits } from "./likely-limits";
import { reportUserData } from "./user-data-checks";

export const wasImported = slot("imported_v1", v.literal(true));

/** The API never returns these, so after an import nothing can show that the machine has them. */
const UNREADABLE = [
  "instance_access",
  "user_data",
  "user_data_wo_version",
  "console_password",
  "console_password_wo_version",
] as const;

export const hashOf = (userData: string | null) =>
  userData === null ? null : createHash("sha256").update(userData).digest("hex");

export async function planInstance(planning: Planning<Attributes>): Promise<void> {
  const { prior, config, planned, privateState, changed, action, replaces, set, warn, error } = planning;
  if (changed("user_data"))
    set({ user_data_hash: planned.user_data === UNKNOWN ? UNKNOWN : hashOf(planned.user_data) });
  if (!prior && !isBlank(planned.subnet_id) && isBlank(planned.security_groups)) {
    error(
      "An instance in a subnet needs a security group",
      "security_groups is empty, and the platform refuses that when subnet_id is set. Add one frostmoln_security_group; it does not need any rules.\n\nThis also blocks terraform destroy: add the group first, or destroy with -refresh=false.",
      "security_groups",
    );
  }
  await planName(planning);
  const unconfirmed = UNREADABLE.filter(replaces).join(", ");
  if (unconfirmed && privateState.get(wasImported)) {
    warn(
      "This plan replaces an imported instance",
      `The API does not return ${unconfirmed}, so nothing shows that "${prior?.name}" was created with what the configuration says. To keep the machine, add:\n\n  lifecycle {\n    ignore_changes = [${unconfirmed}]\n  }`,
    );
  }
  checkLikelyLimits(planning, ["name", "tags", "tag_key", "user_data"]);
  // A machine that runs is never held up by its user data.
  if (action() === "update") return;
  await reportUserData(config, platformAdditions(config), planning);
}
