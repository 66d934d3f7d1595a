import { nullIfGone } from "../../api/api-error";
import { change } from "../../api/change";
import { sameId } from "../../api/ids";
import {
  allTimeouts,
  bool,
  computed,
  createdAt,
  defaulted,
  entity,
  identifier,
  idType,
  lengthBetween,
  lookupOf,
  looseTags,
  nullable,
  type ObjectHandle,
  optional,
  required,
  string,
  updatedAt,
} from "../../engine";
import { messageOf } from "../../runtime/errors";
import { isDefaultEgress, securityGroupRule } from "./security-group-rule";

async function removeDefaultEgress<S, X>({
  id: security_group_id,
  api,
  limit,
  get,
}: ObjectHandle<S, X>): Promise<void> {
  await get();
  const defaults = (await securityGroupRule.findAll(api, { security_group_id })).filter(({ shown }) =>
    isDefaultEgress(shown),
  );
  if (defaults.length === 0) throw new Error("The group has no such rule.");
  for (const { id } of defaults) {
    const rule = { security_group_id, id };
    await change(api, limit(), {
      what: `the rule ${id} to go`,
      send: { method: "DELETE", path: securityGroupRule.pathOf(rule) },
      read: (bounded) => securityGroupRule.find(bounded, rule),
      isDone: (found) => !found,
    }).catch(nullIfGone);
  }
}

export const securityGroup = entity({
  noun: "security group",
  doc: "A firewall for instances. A new group allows no inbound and all outbound traffic. Add rules with `frostmoln_security_group_rule`.",
  path: "/security-groups",
  list: { key: "securityGroups", filters: { name: "name", vpc_id: "vpcId" } },
  tags: looseTags,
  timeouts: allTimeouts("5m"),
  attributes: {
    id: identifier("ID of the security group."),
    name: required(string, "Name of the group. It need not be unique.", {
      check: lengthBetween(1, 234),
      alwaysSend: true,
    }),
    description: optional(string, "What the group is for.", { check: lengthBetween(0, 1024), alwaysSend: true }),
    vpc_id: optional(idType, "VPC that the group belongs to.", {
      replace: "a group cannot move between VPCs",
      showDrift: "ifSet",
      references: "frostmoln_vpc",
    }),
    delete_default_egress: defaulted(
      bool,
      false,
      "Whether to remove the two rules that allow all outbound traffic. It only has an effect when the group is created.",
      { local: true },
    ),
    is_default: computed(bool, "Whether this is the tenant's default group."),
    created_at: createdAt,
  },
  advice: () => ({
    resource_in_use:
      "A group cannot be deleted while an instance has it, and one that a managed service owns is read-only.",
  }),
  matches: ({ shown }, { vpc_id }) => ({ vpc_id: !vpc_id || sameId(shown.vpc_id, vpc_id) }),

  plan({ prior, changed, action, warn }) {
    if (!prior || !changed("delete_default_egress") || action() === "replace") return;
    warn(
      "delete_default_egress only acts when a group is created",
      `The rules of "${prior.name}" stay as they are. To apply it, replace the group with -replace.`,
      "delete_default_egress",
    );
  },
  async completeCreate(created) {
    if (!created.input.delete_default_egress) return;
    await removeDefaultEgress(created).catch((error: unknown) =>
      created.warn(
        "The default egress rules were not all removed",
        `${messageOf(error)}\n\n"${created.input.name}" is in state, but may still let all traffic out. Check its rules.`,
        "delete_default_egress",
      ),
    );
  },
});

export const securityGroupLookup = lookupOf(securityGroup, {
  doc: "An existing security group, by its ID or its name.",
  by: ["id", "name"],
  narrowBy: ["vpc_id"],
  attributes: { tenant_id: computed(nullable(idType), "ID of the tenant that owns the group."), updated_at: updatedAt },
});
