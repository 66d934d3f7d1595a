import { notEmpty } from "../../engine/checks";
import { identifier, idType } from "../../engine/ids";
import {
  bool,
  computed,
  nullable,
  optional,
  optionalComputed,
  required,
  setOf,
  string,
  writeOnly,
} from "../../framework";

const FIRST_BOOT = "it only acts at first boot";
const text = nullable(string);

const writeOnlyVersion = (of: string) =>
  optional(string, `Any text; change it to send \`${of}\` again. Plans print it, so never derive it from the secret.`, {
    replace: FIRST_BOOT,
    replaceIf: () => true,
  });

export const attributes = {
  id: identifier("ID of the instance."),
  name: required(string, "Name of the instance.", { check: notEmpty }),
  flavor_id: required(
    string,
    "Flavor. Changing it resizes in place, which restarts a running instance and may take 45 minutes unless `timeouts.update` is set.",
    {
      check: notEmpty,
    },
  ),
  image_id: required(idType, "Image to boot from.", { replace: "the root disk is made from it", check: notEmpty }),
  zone: optionalComputed(text, "Availability zone. Left out, the platform chooses.", {
    replace: "an instance cannot move between zones",
  }),
  vpc_id: optional(idType, "VPC to join.", { replace: "the first port is made with the instance" }),
  subnet_id: optional(idType, "Subnet to join. It needs at least one of `security_groups`.", {
    replace: "the first port is made with the instance",
  }),
  ssh_key_names: optional(setOf(string), "Names of the SSH keys to install.", { replace: FIRST_BOOT }),
  security_groups: optional(
    setOf(idType),
    "IDs of the security groups on all ports. Emptying or removing it clears them, which usually cuts inbound traffic.",
  ),
  instance_access: optional(bool, "Whether to install the agent that `fm shell` and `fm forward` need.", {
    replace: FIRST_BOOT,
    replaceIf: (planned, prior) => Boolean(planned) !== Boolean(prior),
  }),
  user_data: optional(string, "Cloud-init or Ignition document as plain text, not base64. It is stored unencrypted.", {
    replace: FIRST_BOOT,
    sensitive: true,
  }),
  user_data_wo: writeOnly(string, "Like `user_data`, but never stored. It needs `user_data_wo_version`.", {
    sensitive: true,
    check: notEmpty,
  }),
  user_data_wo_version: writeOnlyVersion("user_data_wo"),
  console_password: optional(
    string,
    "Password for the VNC console; SSH always needs a key. It is stored unencrypted.",
    {
      replace: FIRST_BOOT,
      sensitive: true,
    },
  ),
  console_password_wo: writeOnly(
    string,
    "Like `console_password`, but never stored. It needs `console_password_wo_version`.",
    { sensitive: true, check: notEmpty },
  ),
  console_password_wo_version: writeOnlyVersion("console_password_wo"),
  status: computed(text, "Status, such as `ACTIVE` or `SHUTOFF`. Check it after a resize.", {
    changesWith: ["flavor_id"],
  }),
  flavor_name: computed(text, "Name of the flavor.", { changesWith: ["flavor_id"] }),
  image_name: computed(text, "Name of the image.", { stable: true }),
  private_ip: computed(text, "Address in the subnet.", { stable: true }),
  public_ip: computed(text, "Public address, if one is attached.", { stable: true }),
  user_data_hash: computed(text, "SHA-256 of `user_data` as written, or null without it.", { stable: true }),
  created_at: computed(text, "Time of creation.", { stable: true }),
};

export type Attributes = typeof attributes;
