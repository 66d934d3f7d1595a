import * as v from "valibot";
import { kind } from "../../kind/kind";
import { contains, parseAddress } from "../../platform/addresses";
import { absentAs, newRecord } from "../../platform/record";
import { conflict, invalid, optionalText, raise, requiredText, wholeNumber } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import { omitEmpty } from "../../platform/wire";
import { subnets } from "../network/shared";
import { childKind, childUpdate, childWire, clearsValues, portNumber, tagChanges } from "./children";
import { balancers, members, pools } from "./records";
import { settings } from "./settings";

const weight = wholeNumber(0, 256);

const changes = v.pipe(
  v.object({ ...tagChanges, name: v.nullish(v.string()), weight: v.nullish(weight) }),
  // An empty name is kept apart, since a setting decides whether it counts.
  v.transform((input) => ({ ...input, name: input.name || undefined, clearsName: input.name === "" })),
);

export const memberKind = kind(members, {
  ...childKind,
  name: "lbMembers",
  path: "/load-balancers/:balancer/pools/:pool/members",
  wire: (member, spell) =>
    omitEmpty({
      id: members.spell(spell, member),
      poolId: pools.spell(spell, member.parent),
      name: member.name,
      address: member.address,
      protocolPort: member.protocolPort,
      subnetId: subnets.spell(spell, member.subnet),
      weight: member.weight,
      ...childWire(member),
    }),
  create: {
    body: v.object({
      address: requiredText,
      protocolPort: portNumber,
      name: optionalText,
      subnetId: optionalText,
      weight: v.nullish(weight, 1),
      crossVpc: v.nullish(v.boolean()),
      tags: optionalTags,
    }),
    readyStatus: "active",
    make({ address, protocolPort, name, subnetId, weight, crossVpc }, { tenant, parent, tags }) {
      const { lbFillsIn, lbDropsZeroWeight } = settings.of(tenant);
      const home = parent.parent.subnet;
      const host = parseAddress(address) ?? raise(invalid("address", "is not an IP address"));
      if (!crossVpc && !contains(home.vpc.block, host))
        throw invalid("address", "is outside the load balancer's VPC; set crossVpc to allow that");
      const subnet = subnetId ? subnets.require(tenant, subnetId, { late: true }) : lbFillsIn ? home : undefined;
      if (members.all(tenant, parent).some((one) => one.address === address && one.protocolPort === protocolPort))
        throw conflict(`the pool already has the member ${address} on port ${protocolPort}`);
      return {
        ...newRecord(tenant, "creating", { name, tags }),
        ...{ parent, address, protocolPort, subnet },
        weight: lbDropsZeroWeight ? weight || 1 : weight,
      };
    },
  },
  list: { key: "members" },
  update: {
    ...childUpdate(changes),
    apply(member, input, { tenant }) {
      member.weight = input.weight ?? member.weight;
      if (input.clearsName && clearsValues(tenant)) member.name = "";
      Object.assign(member, absentAs(tenant, input, input.clearsName ? { weight: 1 } : { weight: 1, name: "" }));
    },
  },
  control: {
    parentField: "poolId",
    hidden: (member, spell) => ({ loadBalancerId: balancers.spell(spell, member.parent.parent) }),
    seedDefaults: { address: "10.0.1.100", protocolPort: 80 },
    patch: {
      body: v.object({ weight: v.optional(weight) }),
      apply: (member, changes) => Object.assign(member, changes),
    },
  },
});
