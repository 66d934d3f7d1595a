import { fieldIn, type Tenant } from "../../engine";
import { LEAST_RETENTION } from "./backups";

type Instance = { readonly reply: unknown; readonly state: object };

/** For the `exportRules` of any managed service. */
export const managedExportRules = {
  addresses: ["private_ip"],
  owns: {
    frostmoln_security_group: ({ reply }: Instance, tenant: Tenant) =>
      tenant.where("frostmoln_security_group", "id", fieldIn(reply, "securityGroupId")),
    frostmoln_public_ip: ({ state }: Instance, tenant: Tenant) =>
      tenant.where("frostmoln_public_ip", "address", fieldIn(state, "public_ip")),
  },
  // The platform reaches an instance through the gateway of its VPC.
  after: ({ state }: Instance, tenant: Tenant) => tenant.where("frostmoln_gateway", "vpc_id", fieldIn(state, "vpc_id")),
} as const;

/** Those of `backupAttributes`. */
export const backupDefaults = { backup_retention_days: LEAST_RETENTION };
