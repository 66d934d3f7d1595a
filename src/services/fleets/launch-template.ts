import * as v from "valibot";
import {
  entity,
  identifier,
  idType,
  isBlank,
  mapOf,
  noEmptyItem,
  notEmpty,
  optional,
  required,
  setOf,
  slot,
  string,
  timestamps,
  writeOnlyTwin,
  writeOnlyVersion,
} from "../../engine";
import { checkLikelyLimits, offeredFlavors, reportUserData, verifyImage } from "../compute/shared";
import { fleetTags } from "./tags";

/** Set before `user_data_wo` is sent. If that update fails, state still has `user_data`, and no refresh may fill it in. */
const mayHoldSecret = slot("write_only_sent_v1", v.literal(true));

export const launchTemplate = entity({
  noun: "launch template",
  doc: "The settings that a scale group launches its instances with.",
  notes: `A change only affects instances that are launched afterwards.

User data is checked like an instance's whenever a plan would send it. The platform returns it in every read, so
whoever can read the template can read \`user_data_wo\` too, though it stays out of state.`,
  path: "/launch-templates",
  list: { use: "search" },
  updateMethod: "PATCH",
  tags: fleetTags,
  attributes: {
    id: identifier("ID of the template."),
    name: required(string, "Name of the template.", { check: notEmpty }),
    flavor_id: required(string, "Size of the instances. Use an `id` from the data source `frostmoln_flavor`.", {
      check: notEmpty,
      references: offeredFlavors,
    }),
    image_id: required(
      idType,
      "Image that the instances boot from. Use the `id` of a `frostmoln_image`, as a resource or a data source.",
      { check: notEmpty, references: verifyImage },
    ),
    vpc_id: required(idType, "VPC that the instances are in.", { check: notEmpty, references: "frostmoln_vpc" }),
    ssh_key_ids: optional(
      setOf(string),
      "SSH keys to install. Despite the argument's name, each is the `name` of a `frostmoln_ssh_key`, and not its ID.",
      {
        references: async (names) => noEmptyItem(names),
      },
    ),
    security_group_ids: optional(setOf(idType), "Security groups of the instances.", {
      references: "frostmoln_security_group",
    }),
    user_data: optional(string, "User data that the instances run at first boot, as plain text.", { sensitive: true }),
    user_data_wo: writeOnlyTwin("user_data"),
    user_data_wo_version: writeOnlyVersion("user_data"),
    metadata: optional(mapOf(string), "Metadata for the instances. It is separate from the template's tags."),
    ...timestamps,
  },
  advice: (verb) => ({
    resource_in_use: verb === "delete" && "Destroy the scale groups that use it first, or give them another template.",
  }),
  observe: (_, prior, { privateState }) => (privateState.get(mayHoldSecret) ? { user_data: prior.user_data } : {}),
  async plan(planning) {
    const { config, changed } = planning;
    checkLikelyLimits(planning, ["user_data"]);
    if (!changed("user_data") && !changed("user_data_wo_version")) return;
    const hasSshKeys = !isBlank(config.ssh_key_ids);
    await reportUserData(config, { hasSshKeys, platformMerges: hasSshKeys }, planning);
  },
  async update({ input, changed, sendChanged, privateState }) {
    if (input.user_data_wo !== null) privateState.set(mayHoldSecret, true);
    await sendChanged();
    if (input.user_data_wo === null && changed("user_data")) privateState.set(mayHoldSecret, undefined);
  },
});
