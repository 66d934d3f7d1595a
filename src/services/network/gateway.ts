import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { oneOf } from "../../engine/checks";
import { remove } from "../../engine/delete";
import { checkId, identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { gatewayAndKeyTags } from "../../engine/tag-families";
import { visibleTags } from "../../engine/tags";
import { bool, computed, Failure, nullable, optional, optionalComputed, required, string } from "../../framework";
import { gatewayFacts, gateways, gatewaysOf } from "./gateways";

const ACKNOWLEDGE = "acknowledge_connectivity_loss";
const changesWith = ["vpc_id", "mode", "public_ip_id"];

export const gatewayAttributes = {
  id: identifier("ID of the gateway."),
  vpc_id: required(idType, "VPC that it serves.", { replace: "a gateway belongs to its VPC", check: checkId }),
  mode: required(string, "Only `public_ip`. For a VPC with no internet, declare no gateway.", {
    check: oneOf(["public_ip"]),
  }),
  public_ip_id: optionalComputed(
    nullable(idType),
    "Public IP to send from. Once set, it cannot go back to the platform's choice.",
    {
      changesWith: ["vpc_id", "mode"],
    },
  ),
  [ACKNOWLEDGE]: optional(
    bool,
    "Must be `true` to change the address, and must have been applied before a destroy, since either cuts connections.",
    { local: true },
  ),
  source_address: computed(nullable(string), "Address that outbound traffic comes from.", { changesWith }),
  status: computed(nullable(string), "`active` or `detached`.", { changesWith }),
  origin: computed(nullable(string), "How it came to be, such as `explicit` or `implicit_public_ip`.", { changesWith }),
};

const CHANGE_REFUSED = [
  "Changing the gateway's address cuts the VPC's connections",
  `Nothing is changed until you set ${ACKNOWLEDGE} = true.`,
] as const;
const DELETE_REFUSED = [
  "Removing the gateway cuts the VPC's internet and DNS",
  `It is not removed until ${ACKNOWLEDGE} = true is in state. Set that, apply, and then remove it.`,
] as const;

export const gateway = objectResource({
  noun: "gateway",
  doc: "A VPC's way to the internet and to DNS. Attaching a public IP in a VPC that has none makes one, so give whatever attaches it a `depends_on` on this. It can also be imported by its VPC's ID.",
  attributes: gatewayAttributes,
  tags: gatewayAndKeyTags,
  advice: (_, { vpc_id }) => ({
    GATEWAY_EXISTS: `A VPC has one gateway. Import it by the VPC's ID: terraform import frostmoln_gateway.NAME ${vpc_id}`,
    GATEWAY_IN_USE: "Detach the public IPs in the VPC first; they need not be released.",
    GATEWAY_PUBLIC_IP_UNAVAILABLE: "Name a public IP that is attached to nothing.",
    GATEWAY_POOL_EXHAUSTED: "The region has no free address just now. Nothing was changed; try again later.",
    GATEWAY_BLOCKED_BY_DEFAULT_ROUTE: "Leave at most one plain 0.0.0.0/0 among the VPC's routes to the internet.",
    GATEWAY_ROUTE_TABLE_UNREADABLE: "Only Frostmoln's support can mend this.",
  }),

  store: ({ vpc_id }) => ({
    path: gateways.path,
    scope: vpc_id,
    list: (api) => gatewaysOf(api, vpc_id ?? ""),
    async find(api, id) {
      // The path takes the VPC's ID too, which is how an import by it works.
      const found = await gateways.find(api, id);
      const isNamed = !found || sameId(found.id, id) || sameId(found.vpcId, id);
      if (isNamed && (!found || vpc_id === null || sameId(found.vpcId, vpc_id))) return found;
      throw new ApiError(`Asked for ${id}, the platform answered with gateway ${found?.id} of VPC ${found?.vpcId}.`);
    },
  }),
  observe: (found) => ({ ...gatewayFacts(found), vpc_id: found.vpcId, public_ip_id: found.publicIpId }),

  plan({ prior, planned, changed, replacedBy }, { warn }) {
    if (!prior) return;
    if (replacedBy().length > 0 && !prior[ACKNOWLEDGE]) warn(...DELETE_REFUSED);
    else if ((changed("mode") || changed("public_ip_id")) && !planned[ACKNOWLEDGE]) warn(...CHANGE_REFUSED);
  },
  planDestroy: (prior, { warn }) => (prior[ACKNOWLEDGE] ? undefined : warn(...DELETE_REFUSED)),

  create: ({ vpc_id, mode, public_ip_id }, tags) => ({
    body: { vpcId: vpc_id, mode, publicIpId: public_ip_id || undefined, tags },
  }),
  matches: (found, { vpc_id, public_ip_id }) =>
    sameId(found.vpcId, vpc_id) && (!public_ip_id || sameId(found.publicIpId, public_ip_id)),
  existing: "wanted",
  async completeCreate(id, _, tags, { api }) {
    // The gateway that a public IP brought with it is handed over as it is, without our tags.
    const found = tags && (await gateways.find(api, id).catch(() => null));
    if (!found || [...tags].every(([key, value]) => found.tags.get(key) === value)) return;
    const merged = new Map([...visibleTags(gatewayAndKeyTags, found.tags), ...tags]);
    await api.send({ method: "PATCH", path: gateways.pathOf(id), body: { tags: merged } });
  },

  async update({ id, input, step }, { api }) {
    const patch = (body: object) => api.send({ method: "PATCH", path: gateways.pathOf(id), body });
    await step(["mode", "public_ip_id"], async () => {
      if (!input[ACKNOWLEDGE]) throw new Failure(...CHANGE_REFUSED, ACKNOWLEDGE);
      const publicIpId = input.public_ip_id || undefined;
      const reply = await patch({ mode: input.mode, publicIpId, acknowledgeConnectivityLoss: true });
      if (publicIpId && reply.status === 200 && !sameId(reply.parse(gateways.item).publicIpId, publicIpId)) {
        throw new ApiError(`The platform accepted the change, but the gateway does not have ${publicIpId}.`);
      }
    });
    await step(["tags"], (tags) => patch({ tags }));
  },
  delete(id, prior, writing) {
    if (!prior[ACKNOWLEDGE]) throw new Failure(...DELETE_REFUSED);
    return remove(gateways, id, writing, { query: { acknowledgeConnectivityLoss: "true" } });
  },
});
