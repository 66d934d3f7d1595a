import { allTimeouts, entity, lookupOf, recordConfirmed } from "../../engine";
import { attributes, instanceTags, Networks } from "./instance-attributes";
import { reviewFirstBoot, verifyPassword } from "./instance-first-boot";
import { readGroups, writeGroups } from "./instance-groups";
import { hashOf, planInstance, wasImported } from "./instance-plan";
import { powerStateOf, setPower, stopIfWanted } from "./instance-power-state";
import { resize } from "./instance-resize";

/** No port is the primary one, so only what all of them share is beyond doubt. */
const commonTo = ([first = null, ...others]: readonly (string | null)[]) =>
  others.every((other) => other === first) ? first : null;

export const instance = entity({
  noun: "instance",
  doc: `A virtual machine. The [instance guide](../guides/instance.md) has the rules for resizing, importing and tags.

\`user_data\` and \`console_password\` are stored unencrypted in state, so prefer their \`_wo\` forms. Give user data as plain text: the API accepts base64, but the machine never runs it. Removing \`base64encode\` from an existing instance's user data replaces the instance.`,
  path: "/instances",
  list: { key: "instances" },
  updateMethod: "PATCH",
  attributes,
  extra: Networks,
  tags: instanceTags,
  timeouts: allTimeouts("10m"),
  protection: "deletion",
  loses: "its root disk and its private address",
  plan: planInstance,
  verify: verifyPassword,
  advice: () => ({
    AlreadyExists:
      'Names are unique within a VPC, and "Web 1" counts as "web-1". So create_before_destroy needs a new name as well.',
    flavor_id:
      "The data source frostmoln_flavor checks a name at plan, before anything changes, and suggests the nearest.",
    image_id: "It takes an ID. The data source frostmoln_image finds one by name, and checks it at plan.",
  }),

  observe({ status, extra: { networks } }, prior, { importing, privateState }) {
    if (importing) privateState.set(wasImported, true);
    const ports = { vpc_id: networks.map((port) => port.networkId), subnet_id: networks.map((port) => port.subnetId) };
    recordConfirmed(ports, prior, privateState);
    return {
      ...(importing && { vpc_id: commonTo(ports.vpc_id), subnet_id: commonTo(ports.subnet_id) }),
      user_data_hash: prior.user_data_hash ?? hashOf(prior.user_data ?? null),
      power_state: prior.power_state && powerStateOf(status),
    };
  },
  matches: ({ status, shown: { ssh_key_names: shown }, extra: { networks } }, wanted, isFinished) => ({
    // A reply names only one of the keys, and none while the instance is being built.
    ssh_key_names:
      shown?.every((name) => wanted.ssh_key_names?.includes(name)) ??
      (!wanted.ssh_key_names?.length || status === "BUILD"),
    ...(isFinished && networks.length === 0 && { subnet_id: !wanted.subnet_id }),
  }),
  readMore: readGroups,
  async completeCreate(created) {
    await stopIfWanted(created);
    await reviewFirstBoot(created);
  },
  async update(update) {
    const { power_state } = update.input;
    // A resize restarts a running instance, so a stop comes before it and a start after it.
    if (power_state === "stopped") await update.step(["power_state"], () => setPower(update, "stop"));
    await update.step(["flavor_id"], () => resize(update));
    await update.step(["security_groups"], () => writeGroups(update));
    await update.send(["name", "tags"]);
    if (power_state === "running") await update.step(["power_state"], () => setPower(update, "start"));
  },
});

export const instanceLookup = lookupOf(instance, {
  doc: "An existing instance, by its ID or its name.",
  by: ["id", "name"],
  narrowBy: ["vpc_id"],
  omit: ["ssh_key_names", "power_state"],
});
