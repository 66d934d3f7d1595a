import * as v from "valibot";
import { type Api, cached } from "../../api/api";
import { collection } from "../../api/collection";
import { sameId } from "../../api/ids";
import { flag, many, someText, tags, text, textOrEmpty, textOrNull } from "../../api/shapes";

const Rule = v.object({
  id: someText,
  direction: text,
  protocol: textOrEmpty,
  portRangeMin: v.nullish(v.number(), null),
  portRangeMax: v.nullish(v.number(), null),
  remoteCidr: textOrNull,
  remoteSecurityGroupId: textOrNull,
  description: textOrNull,
  createdAt: textOrNull,
});
export type Rule = v.InferOutput<typeof Rule>;

const SecurityGroup = v.object({
  id: someText,
  name: text,
  description: textOrNull,
  vpcId: textOrNull,
  isDefault: flag,
  rules: many(Rule),
  createdAt: textOrNull,
  tags,
});

export const securityGroups = collection({ path: "/security-groups", key: "securityGroups", item: SecurityGroup });

export const groupFacts = (group: v.InferOutput<typeof SecurityGroup>) => ({
  name: group.name,
  description: group.description,
  vpc_id: group.vpcId,
  is_default: group.isDefault,
  created_at: group.createdAt,
});

/** A rule has no route of its own to read it by: it is found within its group. */
export function rulesOf(groupId: string | null) {
  const within = (read: typeof securityGroups.find) => async (api: Api, id: string) =>
    (await read(api, groupId ?? ""))?.rules.find((rule) => sameId(rule.id, id)) ?? null;
  return {
    path: `${securityGroups.pathOf(groupId ?? "")}/rules`,
    list: async (api: Api) => (await securityGroups.find(api, groupId ?? ""))?.rules ?? [],
    find: within(securityGroups.find),
    // The rules of one group share one read of it.
    refresh: within((api, id) => cached(api, `group ${id}`, () => securityGroups.find(api, id))),
  };
}

export const ruleFacts = (rule: Rule) => ({
  direction: rule.direction,
  protocol: rule.protocol || "any",
  port_range_min: rule.portRangeMin,
  port_range_max: rule.portRangeMax,
  remote_cidr: rule.remoteCidr,
  remote_group_id: rule.remoteSecurityGroupId,
  description: rule.description,
});
