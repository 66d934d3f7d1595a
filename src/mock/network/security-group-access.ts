import type { SecurityGroup } from "../platform/records";
import { inUse } from "../platform/refusal";
import type { Tenant } from "../platform/tenant";

export function visibleGroup(tenant: Tenant, id: string): SecurityGroup {
  const group = tenant.securityGroups.require(id);
  if (group.internal) throw tenant.securityGroups.missing(id);
  return group;
}

export function checkWritable({ managedBy }: SecurityGroup): void {
  if (managedBy) throw inUse(`the security group belongs to the managed service ${managedBy}`);
}
