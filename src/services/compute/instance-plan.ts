import { createHash } from "node:crypto";
import * as v from "valibot";
import { path } from "../../api/endpoint";
import { type InferredLimit, isKnown, mustExist, type Plan } from "../../engine";
import type { PlatformProvider } from "../../engine/platform";
import { type Draft, isBlank, type Report, type ResourceContext, slot, UNKNOWN } from "../../framework";
import type { Attributes } from "./instance-attributes";
import { platformAdditions } from "./instance-first-boot";
import { planName } from "./instance-name";
import { reportUserData, userDataLimit } from "./user-data-checks";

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

/** These are OpenStack's defaults. Nothing shows that Frostmoln has the same. */
export const inferredLimits: readonly InferredLimit<Attributes>[] = [
  {
    attribute: "name",
    most: 255,
    unit: "characters",
    measure: ({ name }) => (typeof name === "string" ? [...name].length : undefined),
  },
  { attribute: "tags", most: 128, unit: "keys, with default_tags", measure: (_, tags) => tags.size },
  userDataLimit,
];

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
  await planName(draft, context);
  const unconfirmed = draft.replacedBy().filter((name) => UNREADABLE.has(name));
  if (unconfirmed.length > 0 && context.privateState.get(wasImported)) {
    const names = unconfirmed.join(", ");
    context.warn(
      "This plan replaces an imported instance",
      `The API does not return ${names}, so nothing shows that "${prior?.name}" was created with what the configuration says. To keep the machine, add:\n\n  lifecycle {\n    ignore_changes = [${names}]\n  }`,
    );
  }
  // A machine that runs is never held up by its user data.
  if (prior && draft.replacedBy().length === 0) return;
  await reportUserData(draft.config, platformAdditions(draft.config), context);
  if (prior) await warnOfMissingKeys(draft.config.ssh_key_names, context);
}

/** Only a warning, since the same apply may yet make the key. */
async function warnOfMissingKeys(
  names: Plan<Attributes>["ssh_key_names"],
  context: ResourceContext<Attributes, PlatformProvider>,
) {
  if (!isKnown(names) || !names?.length || context.provider.platform.unknownSettings.length > 0) return;
  const api = await context.provider.platform.api(context);
  const problem = await mustExist("SSH key", (name) => path`/sshkeys/${name}`)(names, api).catch(() => undefined);
  if (!problem) return;
  const harm = "Unless this apply makes it, the instance is destroyed and the new one is refused.";
  context.warn("The new instance names an SSH key that does not exist", `${problem} ${harm}`, "ssh_key_names");
}
