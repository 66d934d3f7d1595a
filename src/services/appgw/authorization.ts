// The platform keeps one authorization for each gateway, group and port, and answers a second request with the first.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { idKey, sameId } from "../../api/ids";
import { flag } from "../../api/shapes";
import {
  bool,
  computed,
  createdAt,
  defaulted,
  entity,
  Failure,
  identifier,
  importCommands,
  number,
  parentId,
  perRun,
  strictTags,
  string,
  textIn,
  type Values,
  withApi,
  withLock,
} from "../../engine";
import { backend, plansBackend, wasMadeInThisRun } from "./backend";
import { GATEWAY, gatewayId, POOL, partRoute } from "./common";

const replace = "the ingress rule is revoked and created again";
const otherPort = "only if the new backend has another port, which needs another rule";

/** Thrown from within a create that finds its authorization there already. */
class Shared extends Error {
  constructor(readonly id: string) {
    super(`The authorization ${id} exists already.`);
  }
}

const takenOver = perRun(() => new Set<string>());

const unshared = entity({
  noun: "backend authorization",
  doc: "Lets an application gateway reach a backend's port, by adding an ingress rule to the backend's security group.",
  notes: `It takes effect at once, with no config apply.

The platform keeps one authorization for each gateway, security group and port, and it serves every backend with that group and port. So declare one for each group and port, not one for each backend. Destroying it cuts off all of those backends, even if it was taken over with \`adopt_existing\`.

When \`backend_id\` changes to another backend with the same port, as in a [roll](../guides/rolling-machines.md), the authorization is updated in place and stays open throughout.`,
  ...partRoute(`${GATEWAY}/authorizations`),
  list: { key: "items", use: "read" },
  createPath: `${POOL}/backends/{backend_id}/authorize`,
  tags: strictTags,
  attributes: {
    id: identifier("ID of the authorization."),
    gateway_id: gatewayId,
    pool_id: parentId("frostmoln_appgw_backend_pool", "Pool that the backend is in.", otherPort, { field: false }),
    backend_id: parentId("frostmoln_appgw_backend", "Backend whose port is opened to the gateway.", otherPort, {
      field: false,
    }),
    security_group_id: parentId(
      "frostmoln_security_group",
      "Security group of the backend's machine, which gets the rule.",
      replace,
      {
        read: "targetSecurityGroupId",
      },
    ),
    adopt_existing: defaulted(
      bool,
      false,
      "Whether to take over an existing authorization for the same group and port, instead of failing.",
      {
        local: true,
      },
    ),
    adopted: computed(bool, "Whether the authorization already existed, and was taken over.", { field: false }),
    protocol: computed(string, "Protocol of the ingress rule."),
    port_min: computed(number, "First port of the ingress rule."),
    port_max: computed(number, "Last port of the ingress rule."),
    authorized_by: computed(string, "Who created the authorization."),
    created_at: createdAt,
  },
  observe: (_, { adopted }) => ({ adopted: adopted ?? false }),
  matches: ({ shown }, { port_min }) => port_min === null || shown.port_min === port_min,
  async plan({ prior, planned, provider, replaces, adopt, ask }) {
    const moved = (["pool_id", "backend_id"] as const).filter(replaces);
    if (!prior || moved.length === 0 || replaces("gateway_id") || replaces("security_group_id")) return;
    const { pool_id, backend_id: id } = planned;
    // Terraform is planning an update again during the apply, and refuses any other action now.
    if (wasMadeInThisRun(provider, id)) return moved.forEach(adopt);
    // A backend whose ID is not known yet is new, and Terraform has planned it before this.
    const port =
      typeof id === "string" && typeof pool_id === "string"
        ? (await ask((api) => backend.find(api, { gateway_id: prior.gateway_id, pool_id, id })))?.shown.port
        : !plansBackend(provider, pool_id, prior.port_min) && "another";
    // On a doubt nothing is revoked. The update checks the port again.
    if (!port || port === prior.port_min) moved.forEach(adopt);
  },
  async update({ api, prior, input: { gateway_id, pool_id, backend_id: id }, changed, sendChanged }) {
    const port = changed("backend_id") && (await backend.get(api, { gateway_id, pool_id, id })).shown.port;
    if (port && port !== prior.port_min) {
      throw new ApiError(
        `It opens port ${prior.port_min}, and the new backend has port ${port}. Nothing was revoked. Apply again to replace it.`,
      );
    }
    await sendChanged();
  },
  async completeCreate({ id, reply }) {
    if (reply?.parse(v.object({ adopted: flag })).adopted) throw new Shared(id);
  },
  planDestroy({ adopted, id, port_min }, { warn }) {
    if (!adopted) return;
    warn(
      `Others may rely on the authorization ${id}`,
      `It existed before it was taken over. Revoking it closes port ${port_min} for every backend in its security group. To leave it open, use a removed block.`,
    );
  },
  async delete({ id, provider, remove, warn }) {
    if (!takenOver(provider).has(idKey(id))) return remove();
    warn(`The authorization ${id} was not revoked`, "Another resource took it over in this apply, so it stays open.");
  },
});

type Applying = Parameters<typeof unshared.create>[1];

async function createUnlessShared(input: Values, api: Api, context: Applying) {
  const [gateway_id, pool_id] = [textIn(input, "gateway_id"), textIn(input, "pool_id")];
  const { port = null } = (await backend.get(api, { gateway_id, pool_id, id: textIn(input, "backend_id") })).shown;
  const existing = await unshared.findWhere(
    api,
    { gateway_id },
    ({ shown }) => shown.port_min === port && sameId(shown.security_group_id, textIn(input, "security_group_id")),
  );
  if (existing) throw new Shared(existing.id);
  // The port tells ours from others on the same group, should the answer be lost.
  return unshared.create({ ...input, port_min: port }, context);
}

/** Nothing is saved on a failure: Terraform would taint the entry, and the next apply revoke what others rely on. */
async function takeOver(id: string, input: Values, context: Applying): Promise<Values> {
  context.discard();
  if (!input.adopt_existing) {
    throw new Failure(
      "The gateway is already authorized for this security group and port",
      `One authorization serves every backend with that group and port, so you can most likely remove this resource. To manage it here, set adopt_existing = true, or import it:\n${importCommands(unshared.type, context.typeName, input, [{ id }])}`,
    );
  }
  const own = { ...input, id, adopted: true };
  const retagging = { input: own, prior: { ...own, tags: null }, changed: (name: string) => name === "tags" };
  const state = await unshared.update?.(retagging, { ...context, save() {} });
  takenOver(context.provider).add(idKey(id));
  return { ...own, ...state };
}

export const authorization: typeof unshared = {
  ...unshared,
  // One at a time, so that the second of two backends with one group and port finds the first one's.
  create: (input, context) =>
    withLock(`authorize ${idKey(String(input.security_group_id))}`, context, () =>
      withApi(context, { type: unshared.type, verb: "create", known: input }, ({ api }) =>
        createUnlessShared(input, api, context).catch((error: unknown) => {
          if (error instanceof Shared) return takeOver(error.id, input, context);
          throw error;
        }),
      ),
    ),
};
