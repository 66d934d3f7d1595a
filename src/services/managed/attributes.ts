// The attributes that managed services have in common.
import {
  bool,
  computed,
  identifier,
  NO_CATALOG,
  notEmpty,
  nullableNonZero,
  nullableString,
  optionalComputed,
  parentId,
  required,
  string,
  timestamps,
} from "../../engine";
import { byteSize } from "./sizes";

const inItsSubnet = "the platform cannot move an instance";

/** A number that the platform leaves out, or sets to 0, when there is none. */
export const portNumber = (doc: string) => computed(nullableNonZero, doc);

export const managedAttributes = {
  id: identifier("ID of the instance."),
  name: required(string, "Name of the instance.", { check: notEmpty }),
  vpc_id: parentId("frostmoln_vpc", "VPC that the instance is in.", inItsSubnet),
  subnet_id: parentId("frostmoln_subnet", "Subnet that the instance is in.", inItsSubnet),
  require_tls: optionalComputed(
    bool,
    "Whether the instance refuses connections without TLS. If not set, the platform decides.",
    {
      absent: false,
      replace: "the platform fixes it when the instance is made",
      // State from before the attribute existed shows no change. The apply then checks it against the platform.
      replaceIf: (_, prior) => prior !== null,
      unchangeable: "for the other setting, create a new instance",
    },
  ),
  hostname: computed(
    nullableString,
    "Host name in the VPC's DNS, which the instance's TLS certificate is valid for. Renaming the instance does not change it.",
  ),
  port: portNumber("Port that clients connect to."),
  private_ip: computed(nullableString, "IP address in the subnet."),
  status: computed(nullableString, "Status, such as `running`."),
  ...timestamps,
};

export const allocatedBytes = <const N extends string>(...changesWith: N[]) =>
  byteSize("Allocated storage in bytes.", changesWith);

export const adminPasswordNote =
  "The API has no known way to read or reset the administrator's password, so no attribute holds it.";

/** For databases and caches. */
export const dataServiceNotes = `${adminPasswordNote}

The platform does not protect an instance from deletion, and takes no final backup. A backup can only be restored while its instance exists. So set \`deletion_protection\` on an instance whose data matters.`;

/** For `advice`. */
export const managedAdvice = {
  REQUIRE_TLS_UNAVAILABLE: "This region does not offer TLS for it. Leave require_tls out.",
  SIZE_BELOW_ALLOCATED: "Set storage_gb to more than size_bytes divided by 1,000,000,000.",
};

/** Options for `version`. */
export const softwareVersion = {
  references: NO_CATALOG,
  send: "typeVersion",
  read: ["typeVersion", "engineVersion"],
  replace: "the platform has no upgrade from one version to another",
} as const;

/** Options for a `flavor_id` that cannot change. */
export const fixedFlavor = {
  unchangeable: "for another flavor, create a new instance and move the data",
  references: NO_CATALOG,
  check: notEmpty,
} as const;
