// The attributes that managed services have in common.
import { path } from "../api/endpoint";
import { bool, nullable, number, type Report, string } from "../framework";
import {
  computed,
  createdAt,
  identifier,
  nullableString,
  optionalComputed,
  parentId,
  required,
  updatedAt,
} from "./attributes";
import { mustExist } from "./catalog";
import { notEmpty } from "./checks";

const inItsSubnet = "the platform cannot move an instance";

/** A number that the platform leaves out, or sets to 0, when there is none. */
export const portNumber = (doc: string) => computed(nullable(number), doc, { stable: true, zeroIsAbsent: true });

export const managedAttributes = {
  id: identifier("ID of the instance."),
  name: required(string, "Name of the instance.", { check: notEmpty }),
  vpc_id: parentId("VPC that it is in.", inItsSubnet, { verify: mustExist("VPC", (id) => path`/vpcs/${id}`) }),
  subnet_id: parentId("Subnet that it is in.", inItsSubnet, {
    verify: mustExist("subnet", (id) => path`/subnets/${id}`),
  }),
  require_tls: optionalComputed(bool, "Whether it refuses connections without TLS. Left out, the platform decides.", {
    absent: false,
    replace: "the platform fixes it when the instance is made",
    // State from before the attribute existed shows no change. The apply then checks it against the platform.
    replaceIf: (_, prior) => prior !== null,
    unchangeable: "for the other setting, replace the instance with -replace",
  }),
  hostname: computed(
    nullableString,
    "Its name in the VPC's DNS, which its certificate has. A rename does not change it.",
    { stable: true },
  ),
  size_bytes: computed(nullable(number), "Storage that is allocated, in bytes.", {
    zeroIsAbsent: true,
    changesWith: ["storage_gb", "flavor_id"],
  }),
  port: portNumber("Port that clients connect to."),
  private_ip: computed(nullableString, "Address in the subnet.", { stable: true }),
  status: computed(nullableString, "Status, such as `running`."),
  created_at: createdAt,
  updated_at: updatedAt,
};

export const adminPasswordNote =
  "No attribute has the administrator's password, since the API has no known route for it. Copy it from the portal.";

/** For `advice`. */
export const managedAdvice = {
  REQUIRE_TLS_UNAVAILABLE: "This region does not offer TLS for it. Leave require_tls out.",
  SIZE_BELOW_ALLOCATED: "Set storage_gb to more than size_bytes divided by 1,000,000,000.",
};

/** Options for `version`. */
export const softwareVersion = {
  sendAs: "typeVersion",
  readAs: ["typeVersion", "engineVersion"],
  replace: "the platform has no upgrade from one version to another",
} as const;

/** Options for a `flavor_id` that cannot change. */
export const fixedFlavor = {
  unchangeable: "for another flavor, make a new instance and move the data",
  check: notEmpty,
} as const;

/** Options for `storage_gb`. */
export const growingStorage = { growOnly: "for less, make a new instance and move the data" } as const;

/** Storage is allocated in steps, so a small increase may be within what the instance has. The platform refuses that. */
export function warnOfSmallGrowth(
  {
    prior,
    planned,
    replacedBy,
  }: {
    readonly prior: { readonly storage_gb: number | null; readonly size_bytes: number | null } | null;
    readonly planned: { readonly storage_gb: unknown };
    replacedBy(): readonly string[];
  },
  { warn }: Report<{ storage_gb: unknown }>,
): void {
  const wanted = planned.storage_gb;
  if (!prior?.size_bytes || typeof wanted !== "number" || replacedBy().length > 0) return;
  const least = Math.floor(prior.size_bytes / 1e9) + 1;
  if (wanted <= (prior.storage_gb ?? 0) || wanted >= least) return;
  warn(
    "The platform will probably refuse so small an increase",
    `The instance has ${prior.size_bytes} bytes already, which is more than ${wanted} GB. Set storage_gb to ${least} or more.`,
    "storage_gb",
  );
}
