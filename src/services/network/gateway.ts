import * as v from "valibot";
import { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { sameId } from "../../api/ids";
import { text } from "../../api/shapes";
import {
  asComputed,
  bool,
  checkId,
  computed,
  entity,
  identifier,
  idType,
  lookup,
  mapOf,
  nullable,
  nullableString,
  oneOf,
  optional,
  optionalComputed,
  parentId,
  required,
  strictTags,
  string,
} from "../../engine";

const ACKNOWLEDGE = "acknowledge_connectivity_loss";
const changesWith = ["vpc_id", "mode", "public_ip_id"] as const;

const CHANGE_REFUSED = {
  summary: "Changing the gateway's address cuts the VPC's connections",
  detail: `Nothing is changed until you set ${ACKNOWLEDGE} = true.`,
  at: ACKNOWLEDGE,
} as const;
const DELETE_REFUSED = {
  summary: "Removing the gateway cuts the VPC's internet and DNS",
  detail: `It is not removed until ${ACKNOWLEDGE} = true is in state. Set that, apply, and then remove it.`,
};

export const gateway = entity({
  noun: "gateway",
  doc: "Gives a VPC access to the internet and to DNS. If a public IP is attached in a VPC that has no gateway, the platform creates one by itself, so give whatever attaches a public IP a `depends_on` on this resource. It can also be imported by the ID of its VPC.",
  path: "/gateways",
  list: { key: "gateways", path: "/gateways?vpcId={vpc_id}", use: "search" },
  updateMethod: "PATCH",
  tags: strictTags,
  uniqueBy: ["vpc_id"],
  attributes: {
    id: identifier("ID of the gateway."),
    vpc_id: parentId("frostmoln_vpc", "VPC that the gateway serves.", "a gateway belongs to its VPC"),
    mode: required(string, "Must be `public_ip`. For a VPC without internet access, declare no gateway.", {
      check: oneOf(["public_ip"]),
      alwaysSend: true,
    }),
    public_ip_id: optionalComputed(
      nullable(idType),
      "Public IP that outbound traffic comes from. If not set, the platform chooses an address. Once set, it cannot go back to the platform's choice.",
      { changesWith: ["vpc_id", "mode"], references: "frostmoln_public_ip" },
    ),
    [ACKNOWLEDGE]: optional(
      bool,
      "Set to `true` to allow changing the address or destroying the gateway, both of which cut open connections. For a destroy, it must be applied beforehand.",
      { local: true },
    ),
    source_address: computed(nullableString, "Address that outbound traffic comes from.", { changesWith }),
    status: computed(nullableString, "`active` or `detached`.", { changesWith }),
    origin: computed(
      nullableString,
      "How the gateway was created, such as `explicit`, or `implicit_public_ip` if attaching a public IP created it.",
      { changesWith },
    ),
  },
  judge: ({ shown }) => ["implicit_public_ip", "vpc_create", "legacy"].includes(shown.origin ?? "") && "platformMade",
  retries: [{ code: "GATEWAY_POOL_EXHAUSTED", never: true }],
  advice: (_, { vpc_id }) => ({
    GATEWAY_EXISTS: `A VPC has one gateway. Import it by the VPC's ID: terraform import frostmoln_gateway.NAME ${vpc_id}`,
    GATEWAY_IN_USE: "Detach the public IPs in the VPC first; they need not be released.",
    GATEWAY_PUBLIC_IP_UNAVAILABLE: "Name a public IP that is attached to nothing.",
    GATEWAY_POOL_EXHAUSTED: "The region has no free address just now. Nothing was changed; try again later.",
    GATEWAY_BLOCKED_BY_DEFAULT_ROUTE: "Leave at most one plain 0.0.0.0/0 among the VPC's routes to the internet.",
    GATEWAY_ROUTE_TABLE_UNREADABLE: "Only Frostmoln's support can fix this.",
  }),
  plan({ planned, changed, action, refuse }) {
    const isNewAddress = action() === "update" && (changed("mode") || changed("public_ip_id"));
    if (isNewAddress && !planned[ACKNOWLEDGE]) refuse(CHANGE_REFUSED);
  },
  planDestroy: (prior, { refuse }) => (prior[ACKNOWLEDGE] ? undefined : refuse(DELETE_REFUSED)),
  matches: ({ shown }, { public_ip_id }) => ({
    public_ip_id: !public_ip_id || sameId(shown.public_ip_id, public_ip_id),
  }),

  async locate(id, api) {
    // The path takes the VPC's ID too, which is how an import by it works.
    const found = await api.find(path`/gateways/${id}`, v.object({ id: text, vpcId: text }));
    if (!found || sameId(found.id, id) || sameId(found.vpcId, id))
      return found && { id: found.id, vpc_id: found.vpcId };
    throw new ApiError(`Asked for ${id}, the platform answered with gateway ${found.id} of VPC ${found.vpcId}.`);
  },
  async completeCreate({ tags, find, write }) {
    // The gateway that a public IP brought with it is handed over as it is, without our tags.
    const current = tags && (await find().catch(() => null))?.tags;
    if (!current || [...tags].every(([key, value]) => current.get(key) === value)) return;
    await write({ method: "PATCH", body: { tags: new Map([...current, ...tags]) } });
  },
  async update({ step, send, write }) {
    await step(["mode", "public_ip_id"], (body) =>
      write({ method: "PATCH", body: { ...body, acknowledgeConnectivityLoss: true } }),
    );
    await send(["tags"]);
  },
  delete: ({ remove }) => remove({ query: { acknowledgeConnectivityLoss: "true" } }),
});

export const gatewayLookup = lookup({
  noun: "gateway",
  doc: "The gateway of a VPC. It is an error if there is none.",
  attributes: {
    vpc_id: required(idType, "ID of the VPC.", { check: checkId }),
    ...asComputed(gateway.declared, ["id", "source_address", "status", "origin"]),
    mode: computed(nullableString, "Mode, such as `public_ip`."),
    tags: computed(nullable(mapOf(string)), "Its tags."),
  },
  async read({ vpc_id }, api) {
    const [found] = await gateway.findAll(api, { vpc_id });
    if (!found) throw new ApiError(`VPC ${vpc_id} has no gateway, or does not exist.`);
    const { mode = null, source_address = null, status = null, origin = null } = found.shown;
    return { id: found.id, mode, source_address, status, origin, tags: found.tags };
  },
});
