import { path } from "../../api/endpoint";
import {
  addressType,
  bool,
  checkAddress,
  checkDuration,
  entity,
  identifier,
  idType,
  liesOutside,
  number,
  optional,
  optionalComputed,
  required,
  string,
  timestamps,
  wholeNumber,
} from "../../engine";
import { awaitLostCreate } from "./busy";
import { drain } from "./drain";
import { balancerId, findBalancer, fixed, Network, partOfBalancer, poolId, port } from "./parts";

const poolMember = entity({
  ...partOfBalancer,
  noun: "pool member",
  doc: "A server in a load balancer's pool.",
  notes:
    "The platform shows no health for a member, and cannot disable one. The effect of `drain` and `weight = 0` is inferred: in OpenStack, a member with the weight 0 gets no new connections, but Frostmoln does not document that. [Rolling machines](../guides/rolling-machines.md) shows `drain` in use.\n\nThe platform most likely ignores the removal of `name`. If it does, the apply fails, and you need `-replace` to remove the value.",
  path: "/load-balancers/{load_balancer_id}/pools/{pool_id}/members",
  list: { key: "members" },
  nameAttribute: "address",
  attributes: {
    id: identifier("ID of the member."),
    load_balancer_id: balancerId,
    pool_id: poolId,
    address: required(addressType, "IP address of the server, such as the `private_ip` of a `frostmoln_instance`.", {
      replace: fixed,
      check: checkAddress,
    }),
    protocol_port: port("Port on the server."),
    subnet_id: optional(idType, "Subnet through which the server is reached.", {
      replace: fixed,
      showDrift: "ifSet",
      references: "frostmoln_subnet",
    }),
    name: optional(string, "Name of the member.", { alwaysSend: true }),
    weight: optionalComputed(
      number,
      "The member's share of the traffic, from 0 to 256. With 0 it most likely gets no new connections.",
      {
        alwaysSend: true,
        check: wholeNumber(0, 256),
      },
    ),
    cross_vpc: optional(
      bool,
      "Set to `true` if the address is outside the load balancer's VPC. It is only used when the member is created, so changing it replaces nothing.",
      { local: true, field: "crossVpc", read: false, send: (isOutside) => isOutside || undefined },
    ),
    drain: optional(
      string,
      "How long to wait for open connections to finish before the member is deleted, such as `30s`. The member's weight is set to 0 first. A delete uses the value in state, so apply this before the change that needs it.",
      { local: true, field: false, check: checkDuration },
    ),
    ...timestamps,
  },
  async verify({ load_balancer_id, address, cross_vpc }, api) {
    const vpcId = cross_vpc ? null : (await findBalancer(api, load_balancer_id))?.vpcId;
    const range = vpcId && (await api.find(path`/vpcs/${vpcId}`, Network))?.cidrBlock;
    const detail = `It is outside the load balancer's VPC, which has ${range}. Choose an address in it, or set cross_vpc = true.`;
    return { address: liesOutside(address, range) && detail };
  },
  // A create may take the weight 0 for "not given", and a drained server would then get traffic.
  matches: (_, { weight }, isFinished) => ({ weight: (weight === 0 && !isFinished) || undefined }),
  async completeCreate(created) {
    await awaitLostCreate(created);
    if (created.input.weight !== 0 || (await created.get()).shown.weight === 0) return;
    // A PUT may clear the name if it leaves that out.
    await created.write({ method: "PUT", body: { name: created.input.name ?? undefined, weight: 0 } });
  },
});

export const member: typeof poolMember = {
  ...poolMember,
  async delete(prior, context) {
    await drain(poolMember, prior, context);
    await poolMember.delete(prior, context);
  },
};
