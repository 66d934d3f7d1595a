import { path } from "../../api/endpoint";
import {
  bool,
  createdAt,
  entity,
  identifier,
  idType,
  mustExist,
  number,
  optional,
  optionalComputed,
  required,
  string,
  updatedAt,
  wholeNumber,
} from "../../engine";
import { addressType, checkAddress } from "../../engine/addresses";
import { awaitLostCreate } from "./busy";
import { balancerId, findBalancer, fixed, partOfBalancer, poolId, port, sendWithResent, verifyPart } from "./parts";
import { liesOutside, Network } from "./placement";

const name = optional(string, "Name of the member.");

export const member = entity({
  ...partOfBalancer,
  noun: "pool member",
  doc: "A server in a load balancer's pool.",
  notes:
    "The platform shows no health for a member, and cannot switch one off. That `weight = 0` drains it is the rule in OpenStack, and Frostmoln does not state it.\n\nThe platform most likely ignores the removal of `name`. The apply then fails, and `-replace` is the way out.",
  route: {
    path: "/load-balancers/{load_balancer_id}/pools/{pool_id}/members",
    list: { key: "members" },
    update: "PUT",
  },
  nameAttribute: "address",
  attributes: {
    id: identifier("ID of the member."),
    load_balancer_id: balancerId,
    pool_id: poolId,
    address: required(addressType, "IP address of the server.", { replace: fixed, check: checkAddress }),
    protocol_port: port("Port on the server."),
    subnet_id: optional(idType, "Subnet through which the server is reached.", {
      replace: fixed,
      showDrift: "ifSet",
      verify: mustExist("subnet", (id) => path`/subnets/${id}`),
    }),
    name,
    weight: optionalComputed(
      number,
      "Its share of the traffic, from 0 to 256. With 0 it most likely gets no new connections.",
      {
        alwaysSend: true,
        stable: true,
        check: wholeNumber(0, 256),
      },
    ),
    cross_vpc: optional(
      bool,
      "Must be `true` if the address is outside the balancer's VPC. Only the create uses it, so a change replaces nothing.",
      { local: true, sendAs: "crossVpc", send: (isOutside) => isOutside || undefined },
    ),
    created_at: createdAt,
    updated_at: updatedAt,
  },
  update: (update) => sendWithResent(update, ["name", "weight", "tags"], { name }),
  async verify({ load_balancer_id, pool_id, address, cross_vpc }, api) {
    const vpcId = cross_vpc ? null : (await findBalancer(api, load_balancer_id))?.vpcId;
    const range = vpcId && (await api.find(path`/vpcs/${vpcId}`, Network))?.cidrBlock;
    if (!liesOutside(address, range)) return verifyPart(api, load_balancer_id, "pool", pool_id, "pool_id");
    const detail = `The VPC has ${range}. Choose an address in it, or set cross_vpc = true.`;
    return { summary: "The address is outside the load balancer's VPC", detail, at: "address" };
  },

  // A create may take the weight 0 for "not given", and a drained server would then get traffic.
  sentLater: ({ weight }) => (weight === 0 ? ["weight"] : []),
  async completeCreate(created) {
    const { input, path, waitFor, write } = created;
    await awaitLostCreate(created);
    if (input.weight !== 0) return;
    const { shown } = await waitFor("the new member to show", () => true);
    if (shown.weight !== 0) await write({ method: "PUT", path, body: { weight: 0 } });
  },
});
