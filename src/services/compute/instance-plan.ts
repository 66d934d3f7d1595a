import { createHash } from "node:crypto";
import * as v from "valibot";
import type { PlatformProvider } from "../../engine/platform";
import { type Config, type Draft, isBlank, type Report, type ResourceContext, slot, UNKNOWN } from "../../framework";
import type { Attributes } from "./instance-attributes";
import { reportUserData } from "./instance-user-data";

export const wasImported = slot("imported_v1", v.literal(true));

/** The API never returns these, so after an import nothing can show that the machine has them. */
const UNREADABLE = new Set([
  "user_data",
  "user_data_wo_version",
  "console_password",
  "console_password_wo_version",
  "instance_access",
]);

export const hashOf = (userData: string | null) =>
  userData === null ? null : createHash("sha256").update(userData).digest("hex");

export function validateInstance(config: Config<Attributes>, report: Report<Attributes>): void {
  for (const plain of ["user_data", "console_password"] as const) {
    const secret = `${plain}_wo` as const;
    const version = `${secret}_version` as const;
    // An unknown may still turn out null; it is checked again once it is known.
    const isSet = (name: keyof Config<Attributes>) => config[name] !== null && config[name] !== UNKNOWN;
    if (isSet(plain) && isSet(secret)) {
      report.error(`Both ${plain} and ${secret} are set`, `Keep one. Only ${secret} stays out of state.`);
    }
    if (isSet(secret) && config[version] === null) {
      report.error(
        `${secret} needs ${version}`,
        `Terraform cannot see a write-only value change. Add ${version} = "1", and change it to send a new value.`,
      );
    }
    if (isSet(version) && config[secret] === null) {
      report.error(`${version} needs ${secret}`, `Set ${secret}, or remove ${version}.`, version);
    }
  }
}

export async function planInstance(
  draft: Draft<Attributes>,
  context: ResourceContext<Attributes, PlatformProvider> & Report<Attributes>,
): Promise<void> {
  const { prior, planned } = draft;
  if (draft.changed("user_data")) {
    draft.set({ user_data_hash: planned.user_data === UNKNOWN ? UNKNOWN : hashOf(planned.user_data) });
  }
  if (!prior && !isBlank(planned.subnet_id) && isBlank(planned.security_groups)) {
    context.error(
      "An instance in a subnet needs a security group",
      "security_groups is empty, and the platform refuses that when subnet_id is set. Add one frostmoln_security_group; it does not need any rules.\n\nThis also blocks terraform destroy: add the group first, or destroy with -refresh=false.",
      "security_groups",
    );
  }
  const unconfirmed = draft.replacedBy().filter((name) => UNREADABLE.has(name));
  if (unconfirmed.length > 0 && context.privateState.get(wasImported)) {
    const names = unconfirmed.join(", ");
    context.warn(
      "This plan replaces an imported instance",
      `The API does not return ${names}, so nothing shows that "${prior?.name}" was created with what the configuration says. To keep the machine, add:\n\n  lifecycle {\n    ignore_changes = [${names}]\n  }`,
    );
  }
  if (!prior || draft.replacedBy().length > 0) await reportUserData(draft.config, context);
}
