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

const FIRST_BOOT = "it only takes effect at first boot";
const firstBootSecret = { replace: FIRST_BOOT, sensitive: true, read: false } as const;
// The platform works out a port's VPC as best it can, and may leave it empty.
const firstPort = {
  replace: "the first network port is created with the instance",
  showDrift: "never",
  absent: KEEP,
} as const;

export const attributes = {
  id: identifier("ID of the instance."),
  name: required(
    string,
    "Name of the instance. It must contain an ASCII letter or digit, and the `hostname` derived from it must be unique in the VPC.",
    { check: notEmpty, alwaysSend: true },
  ),
  flavor_id: required(
    string,
    "Size of the instance. Use an `id` from the data source `frostmoln_flavor`. Changing it resizes the instance in place, which restarts it if it is running. The provider waits up to 45 minutes for that, unless `timeouts.update` is set.",
    {
      check: notEmpty,
      references: offeredFlavors,
    },
  ),
  image_id: required(
    idType,
    "Image that the instance boots from. Use the `id` of a `frostmoln_image`, as a data source or a resource.",
    {
      replace: "the root disk is created from the image",
      check: notEmpty,
      references: verifyImage,
    },
  ),
  zone: optionalComputed(
    nullableString,
    "Availability zone. The data source `frostmoln_regions` lists the zones. If not set, the platform chooses.",
    {
      field: "availabilityZone",
      replace: "an instance cannot move between zones",
      references: offeredZones,
    },
  ),
  vpc_id: optional(idType, "VPC that the instance is in.", {
    ...firstPort,
    read: "networks.0.networkId",
    references: "frostmoln_vpc",
  }),
  subnet_id: optional(idType, "Subnet that the instance is in. It requires at least one group in `security_groups`.", {
    ...firstPort,
    read: "networks.0.subnetId",
    references: "frostmoln_subnet",
  }),
  ssh_key_names: optional(setOf(string), "SSH keys to install.", {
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
    "Security groups on all of the instance's ports. Emptying or removing the argument removes them all, which usually blocks inbound traffic.",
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
    "`running` or `stopped`. An apply starts or stops the instance to match. If not set, Terraform leaves the power state alone.",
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
  status: computed(
    nullableString,
    "Status, such as `ACTIVE` or `SHUTOFF`. Check it after a resize, which succeeds even if the machine does not boot again.",
    {
      changesWith: ["flavor_id", "power_state"],
    },
  ),
  flavor_name: computed(nullableString, "Name of the flavor.", { field: "flavor.name", changesWith: ["flavor_id"] }),
  image_name: computed(nullableString, "Name of the image.", { field: "image.name" }),
  private_ip: computed(nullableString, "IP address in the subnet.", { field: "privateIps.0" }),
  public_ip: computed(nullableString, "Public address, if one is attached.", { field: "publicIps.0" }),
  hostname: computed(nullableString, "The instance's label in the VPC's DNS, derived from `name`.", {
    changesWith: ["name"],
  }),
  fqdn: computed(nullableString, "The instance's full name in the VPC's DNS.", { changesWith: ["name"] }),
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
