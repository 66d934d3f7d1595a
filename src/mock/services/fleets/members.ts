import { orRefusal, Refusal } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { instances, launchInstance } from "../compute/shared";
import { type Group, groups, templates } from "./records";

export const liveMembers = (group: Group) => group.members.filter((member) => !member.gone);

function launch(tenant: Tenant, { name, spec, members }: Group): void {
  const { metadata, ...template } = templates.require(tenant, spec.launchTemplateId).spec;
  const subnetId = spec.subnetIds[members.length % spec.subnetIds.length];
  // A group's name has no limit, but an instance's has.
  const member = launchInstance(tenant, {
    ...template,
    name: `${name.slice(0, 200)}-${tenant.created}`,
    subnetId,
    tags: metadata,
  });
  members.push(Object.assign(member, { platformMade: true }));
}

/** Brings the group to its desired size. If an instance cannot be launched, the group is in error, and this says why. */
export function scale(tenant: Tenant, group: Group): Refusal | undefined {
  const { desiredCapacity, terminationPolicy } = group.spec;
  group.members = liveMembers(group);
  const surplus = Math.max(0, group.members.length - desiredCapacity);
  const leaving = group.members.splice(terminationPolicy === "newest_first" ? desiredCapacity : 0, surplus);
  for (const member of leaving) instances.remove(tenant, member);
  const outcome = orRefusal(() => {
    while (group.members.length < desiredCapacity) launch(tenant, group);
  });
  if (!(outcome instanceof Refusal)) return undefined;
  group.status = "error";
  return outcome;
}

groups.onRemove((tenant, group) => {
  for (const member of group.members) instances.remove(tenant, member);
});
