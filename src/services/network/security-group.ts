import { sameId } from "../../api/ids";
import { lengthBetween } from "../../engine/checks";
import { remove } from "../../engine/delete";
import { identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { networkTags } from "../../engine/tag-families";
import { allTimeouts } from "../../engine/timeouts";
import { bool, computed, defaulted, messageOf, nullable, optional, required, string } from "../../framework";
import { updateLabels } from "./labels";
import { groupFacts, type Rule, ruleFacts, rulesOf, securityGroups } from "./security-groups";

export const groupAttributes = {
  id: identifier("ID of the security group."),
  name: required(string, "Name of the group. It need not be unique.", { check: lengthBetween(1, 234) }),
  description: optional(string, "What the group is for.", { check: lengthBetween(0, 1024) }),
  vpc_id: optional(idType, "VPC that it belongs to.", { replace: "a group cannot move between VPCs" }),
  delete_default_egress: defaulted(
    bool,
    false,
    "Whether to remove the two rules that let all traffic out of a new group. It only acts at creation.",
    { local: true },
  ),
  is_default: computed(bool, "Whether this is the tenant's default group.", { stable: true }),
  created_at: computed(nullable(string), "Time of creation.", { stable: true }),
};

function isDefaultEgress(rule: Rule): boolean {
  const { direction, protocol, remote_cidr, remote_group_id } = ruleFacts(rule);
  return direction === "egress" && protocol === "any" && remote_cidr === null && remote_group_id === null;
}

export const securityGroup = objectResource({
  noun: "security group",
  doc: "A firewall for instances. A new one lets nothing in and everything out; add `frostmoln_security_group_rule`s to it.",
  attributes: groupAttributes,
  tags: networkTags,
  timeouts: allTimeouts("5m"),
  listed: securityGroups,
  store: () => securityGroups,
  advice: () => ({
    resource_in_use:
      "A group cannot be deleted while an instance has it, and one that a managed service owns is read-only.",
  }),

  plan({ prior, changed, replacedBy }, { warn }) {
    if (!prior || !changed("delete_default_egress") || replacedBy().length > 0) return;
    warn(
      "delete_default_egress only acts when a group is created",
      `The rules of "${prior.name}" stay as they are. To apply it, replace the group with -replace.`,
      "delete_default_egress",
    );
  },
  observe: (found, prior, { importing }) => ({
    ...groupFacts(found),
    // A VPC that the platform chose must not read as a change.
    vpc_id: importing || prior.vpc_id ? found.vpcId : undefined,
  }),
  confirms: ({ vpcId }) => ({ vpc_id: [vpcId] }),

  create: ({ name, description, vpc_id }, tags) => ({
    body: { name, description: description || undefined, vpcId: vpc_id || undefined, tags },
  }),
  matches: (found, { name, vpc_id }) => found.name === name && (!vpc_id || sameId(found.vpcId, vpc_id)),
  async completeCreate(id, input, _, writing) {
    if (!input.delete_default_egress) return;
    const rules = rulesOf(id);
    try {
      const defaults = (await rules.list(writing.api)).filter(isDefaultEgress);
      if (defaults.length === 0) throw new Error("The group has no such rule.");
      for (const rule of defaults) await remove(rules, rule.id, writing);
    } catch (error) {
      writing.warn(
        "The default egress rules were not all removed",
        `${messageOf(error)}\n\n"${input.name}" is in state, but may still let all traffic out. Check its rules.`,
        "delete_default_egress",
      );
    }
  },
  update: (update, { api }) => updateLabels(api, securityGroups, update),
});
