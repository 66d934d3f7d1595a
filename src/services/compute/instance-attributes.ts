import * as v from "valibot";
import { many, textOrNull } from "../../api/shapes";
import {
  bool,
  computed,
  createdAt,
  identifier,
  idType,
  KEEP,
  notEmpty,
  nullableString,
  offeredZones,
  oneOf,
  optional,
  optionalComputed,
  required,
  setOf,
  string,
  type TagFamily,
  writeOnlyTwin,
  writeOnlyVersion,
} from "../../engine";
import { offeredFlavors } from "./flavors";
import { verifyImage } from "./images";

const FIRST_BOOT = "it only acts at first boot";
const firstBootSecret = { replace: FIRST_BOOT, sensitive: true, read: false } as const;
// The platform works out a port's VPC as best it can, and may leave it empty.
const firstPort = { replace: "the first port is made with the instance", showDrift: "never", absent: KEEP } as const;

export const attributes = {
  id: identifier("ID of the instance."),
  name: required(
    string,
    "Name of the instance. It needs an ASCII letter or digit, and the DNS label made from it must be unique in the VPC.",
    { check: notEmpty, alwaysSend: true },
  ),
  flavor_id: required(
    string,
    "ID of its flavor. Changing it resizes in place, which restarts a running instance and may take 45 minutes unless `timeouts.update` is set.",
    {
      check: notEmpty,
      references: offeredFlavors,
    },
  ),
  image_id: required(idType, "Image that it boots from.", {
    replace: "the root disk is made from it",
    check: notEmpty,
    references: verifyImage,
  }),
  zone: optionalComputed(nullableString, "Availability zone. Left out, the platform chooses.", {
    field: "availabilityZone",
    replace: "an instance cannot move between zones",
    references: offeredZones,
  }),
  vpc_id: optional(idType, "VPC that it joins.", {
    ...firstPort,
    read: "networks.0.networkId",
    references: "frostmoln_vpc",
  }),
  subnet_id: optional(idType, "Subnet that it joins. It needs at least one of `security_groups`.", {
    ...firstPort,
    read: "networks.0.subnetId",
    references: "frostmoln_subnet",
  }),
  ssh_key_names: optional(setOf(string), "Names of the SSH keys to install.", {
    send: "sshKeyIds",
    references: "frostmoln_ssh_key",
    // A reply names only one of them.
    read: v.pipe(
      v.object({ keyName: textOrNull }),
      v.transform(({ keyName }) => (keyName ? [keyName] : null)),
    ),
    showDrift: "never",
    replace: FIRST_BOOT,
  }),
  security_groups: optional(
    setOf(idType),
    "IDs of the security groups on all ports. Emptying or removing it clears them, which usually cuts inbound traffic.",
    {
      send: "securityGroupIds",
      read: false,
      showDrift: "ifSet",
      references: "frostmoln_security_group",
    },
  ),
  instance_access: optional(bool, "Whether to install the agent that `fm shell` and `fm forward` need.", {
    read: false,
    send: (wanted) => wanted || undefined,
    replace: FIRST_BOOT,
    replaceIf: (planned, prior) => Boolean(planned) !== Boolean(prior),
  }),
  user_data: optional(string, "Cloud-init or Ignition document as plain text, not base64.", firstBootSecret),
  user_data_wo: writeOnlyTwin("user_data"),
  user_data_wo_version: writeOnlyVersion("user_data", FIRST_BOOT),
  console_password: optional(
    string,
    "Password for the VNC console; SSH always needs a key. The platform must know the image's login user.",
    firstBootSecret,
  ),
  console_password_wo: writeOnlyTwin("console_password"),
  console_password_wo_version: writeOnlyVersion("console_password", FIRST_BOOT),
  power_state: optional(
    string,
    "`running` or `stopped`. An apply starts or stops the instance to match. Left out, it is not managed.",
    {
      field: false,
      check: oneOf(["running", "stopped"], {
        on: "running",
        started: "running",
        active: "running",
        off: "stopped",
        shutoff: "stopped",
      }),
    },
  ),
  status: computed(nullableString, "Status, such as `ACTIVE` or `SHUTOFF`. Check it after a resize.", {
    changesWith: ["flavor_id", "power_state"],
  }),
  flavor_name: computed(nullableString, "Name of the flavor.", { field: "flavor.name", changesWith: ["flavor_id"] }),
  image_name: computed(nullableString, "Name of the image.", { field: "image.name" }),
  private_ip: computed(nullableString, "Address in the subnet.", { field: "privateIps.0" }),
  public_ip: computed(nullableString, "Public address, if one is attached.", { field: "publicIps.0" }),
  hostname: computed(nullableString, "Its label in the VPC's DNS, made from the name.", { changesWith: ["name"] }),
  fqdn: computed(nullableString, "Its full name in the VPC's DNS.", { changesWith: ["name"] }),
  user_data_hash: computed(nullableString, "SHA-256 of `user_data` as written, or null without it.", { field: false }),
  created_at: createdAt,
};

export type Attributes = typeof attributes;

export const Networks = v.object({ networks: many(v.object({ networkId: textOrNull, subnetId: textOrNull })) });
export type Networks = v.InferOutput<typeof Networks>;

export const instanceTags: TagFamily = {
  reserved: /^(frostmoln[_-]|__|os_|instance_|nova_)/,
  field: "metadata",
  createField: "tags",
  problemWith(key, value) {
    if (key === "") return "has no key";
    if (key.includes("/")) return `has a "/", which the platform refuses. Write "${key.replaceAll("/", ":")}" instead`;
    return Buffer.byteLength(value) > 255 ? "has a value of more than 255 bytes" : undefined;
  },
};
