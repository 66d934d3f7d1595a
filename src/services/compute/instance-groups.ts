// An instance's own body names its security groups by internal names only, so they have routes of their own.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { change } from "../../api/change";
import { many, text } from "../../api/shapes";
import { type Reading, type Stored, sameIds, type Update } from "../../engine";
import { messageOf } from "../../runtime/errors";
import type { Attributes, Networks } from "./instance-attributes";

const Groups = v.object({ securityGroupIds: many(text), uniform: v.boolean() });
type Groups = v.InferOutput<typeof Groups>;

/** The platform takes an empty list for a mistake unless the flag comes with it. */
export const groupsBody = (ids: readonly string[]) => ({
  securityGroupIds: ids,
  clearSecurityGroups: ids.length === 0 || undefined,
});

export async function readGroups(
  { path }: { path: string },
  prior: Stored<Attributes>,
  { api, warn, importing }: Reading<Attributes>,
) {
  if (prior.security_groups === null && !importing) return {};
  const kept = `security_groups of "${prior.name}" keeps its configured value, and outside changes do not show.`;
  const groups = await api.find(`${path}/security-groups`, Groups).catch((error: unknown) => {
    warn("The instance's security groups cannot be read", `${messageOf(error)}\n\n${kept}`, "security_groups");
  });
  if (!groups || (importing && groups.securityGroupIds.length === 0)) return {};
  if (groups.uniform) return { security_groups: groups.securityGroupIds };
  if (importing) return {};
  warn(
    "The instance's ports have different security groups",
    `${kept} To manage ports one by one, use frostmoln_instance_port_security_groups.`,
    "security_groups",
  );
  return {};
}

export async function writeGroups({ api, input, prior, limit, path }: Update<Attributes, Networks>): Promise<void> {
  const ids = input.security_groups ?? [];
  const send = { method: "PUT", path: `${path}/security-groups`, body: groupsBody(ids) } as const;
  const read = (asking: Api) => asking.find(send.path, Groups);
  const isDone = (groups: Groups | null) => groups?.uniform === true && sameIds(groups.securityGroupIds, ids);
  // If state has no groups, as after an older import, the instance most likely has these already.
  if (prior.security_groups === null && (await read(api).then(isDone, () => false))) return;
  await change(api, limit(), { what: "the new security groups to show", send, read, isDone });
}
