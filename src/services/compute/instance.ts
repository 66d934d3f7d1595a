import { allTimeouts, entity, lookupOf } from "../../engine";
import { attributes, instanceTags, Networks } from "./instance-attributes";
import { reviewFirstBoot, verifyPassword } from "./instance-first-boot";
import { readGroups, writeGroups } from "./instance-groups";
import { verifyName } from "./instance-name";
import { hashOf, inferredLimits, planInstance, wasImported } from "./instance-plan";
import { resize } from "./instance-resize";

export const instance = entity({
  noun: "instance",
  doc: `A virtual machine. The [instance guide](../guides/instance.md) has the rules for resizing, importing and tags.

\`user_data\` and \`console_password\` sit unencrypted in state, so prefer their \`_wo\` forms. Give user data as plain text: base64 passes the API and then never runs. Dropping \`base64encode\` from a live instance's user data replaces it.`,
  version: 1,
  route: { path: "/instances", list: { key: "instances" }, update: "PATCH" },
  attributes,
  extra: Networks,
  tags: instanceTags,
  timeouts: allTimeouts("10m"),
  waitUntilGone: true,
  loses: "its root disk and its private address",
  inferredLimits,
  plan: planInstance,
  verify: async (planned, api) => (await verifyName(planned, api)) ?? verifyPassword(planned, api),
  advice: () => ({
    AlreadyExists:
      'Names are unique within a VPC, and "Web 1" counts as "web-1". So create_before_destroy needs a new name as well.',
    flavor_id:
      "The data source frostmoln_flavor checks a name at plan, before anything changes, and suggests the nearest.",
    image_id: "It takes an ID. The data source frostmoln_image finds one by name, and checks it at plan.",
  }),

  observe(_, prior, { importing, privateState }) {
    if (importing) privateState.set(wasImported, true);
    return { user_data_hash: prior.user_data_hash ?? hashOf(prior.user_data ?? null) };
  },
  confirms: ({ extra: { networks } }) => ({
    vpc_id: networks.map(({ networkId }) => networkId),
    subnet_id: networks.map(({ subnetId }) => subnetId),
  }),
  matches: ({ shown }, { ssh_key_names }) =>
    !ssh_key_names?.length || shown.ssh_key_names != null || shown.status === "BUILD",
  readMore: readGroups,
  reviewCreate: reviewFirstBoot,
  async update(update) {
    await update.step(["flavor_id"], () => resize(update));
    await update.step(["security_groups"], () => writeGroups(update));
    await update.send(["name", "tags"]);
  },
});

export const instanceLookup = lookupOf(instance, {
  doc: "An existing instance, by its ID or its name.",
  by: ["id", "name"],
  narrowBy: ["vpc_id"],
  omit: ["ssh_key_names"],
});
