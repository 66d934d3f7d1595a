import { path } from "../../api/endpoint";
import { sameId } from "../../api/ids";
import {
  addressType,
  allTimeouts,
  checkAddress,
  checkId,
  computed,
  defaulted,
  entity,
  identifier,
  idType,
  isBlank,
  KEEP,
  liesOutside,
  lookupOf,
  looseTags,
  notEmpty,
  nullable,
  nullableString,
  oneOf,
  optional,
  optionalComputed,
  parentId,
  required,
  string,
  timestamps,
  UNKNOWN,
} from "../../engine";
import { bothNames, checkTypesAgree, planType, typeAttributes, upgradeType } from "./balancer-type";
import { isBusy } from "./busy";
import { fixed, Network } from "./parts";

export const loadBalancer = entity({
  noun: "load balancer",
  doc: "An address that spreads traffic over several servers. Listeners, pools, members and health monitors are resources of their own.",
  notes: `If a public IP is attached in a VPC that has no gateway, the platform creates one. A gateway cannot be deleted while a public IP is attached, and a destroy waits for that by itself. If your \`frostmoln_gateway\` has a \`public_ip_id\`, add it to \`depends_on\`, so that it is created first.

A balancer counts as public only while a public IP is attached to it. If the address is detached outside Terraform, the next plan replaces the balancer, and warns you first.

The provider changes a balancer and its listeners, pools, members and monitors one at a time.`,
  version: 3,
  upgrade: upgradeType,
  path: "/load-balancers",
  list: { key: "loadBalancers", filters: { name: "name", vpc_id: "vpcId" } },
  tags: looseTags,
  timeouts: allTimeouts("15m"),
  lock: "id",
  retries: [{ status: 409, when: (refusal, { id }, api) => isBusy(refusal, id, api) }],
  loses: ({ vip_address }) =>
    `its address${vip_address ? ` ${vip_address}` : ""} unless vip_address is set, every open connection, and all its listeners, pools and members`,
  attributes: {
    id: identifier("ID of the load balancer."),
    name: required(string, "Name of the load balancer.", { check: notEmpty, alwaysSend: true }),
    description: optional(string, "What the load balancer is for.", { alwaysSend: true }),
    vpc_id: parentId("frostmoln_vpc", "VPC that the load balancer is in.", fixed),
    subnet_id: parentId("frostmoln_subnet", "Subnet that the load balancer's address is in.", fixed),
    ...typeAttributes,
    scheme: defaulted(string, "internal", "`internal` or `public`. A public load balancer requires `public_ip_id`.", {
      replace: "a balancer can only get a public IP when it is created",
      absent: "internal",
      check: oneOf(["internal", "public"], { private: "internal", external: "public", "internet-facing": "public" }),
    }),
    public_ip_id: optional(idType, "Public IP for the load balancer. It must not be attached to anything else.", {
      replace: fixed,
      absent: KEEP,
      references: "frostmoln_public_ip",
    }),
    vip_address: optionalComputed(
      nullable(addressType),
      "Address of the load balancer in the subnet. If not set, the platform chooses.",
      {
        unchangeable: "for another address, create a new balancer",
        check: (address) => (address ? checkAddress(address) : undefined),
      },
    ),
    vip_port_id: computed(nullable(idType), "ID of the network port that has `vip_address`."),
    public_ip_address: computed(nullableString, "Public address of the load balancer, if it has one."),
    status: computed(
      nullableString,
      "Summary of `provisioning_status` and `operating_status`. It is `active` when all is well.",
    ),
    provisioning_status: computed(nullableString, "`ACTIVE`, or a status such as `PENDING_UPDATE` during a change."),
    operating_status: computed(nullableString, "Whether the load balancer serves traffic, such as `ONLINE`."),
    ...timestamps,
  },

  validate(config, { error }) {
    const { scheme, public_ip_id } = config;
    checkTypesAgree(config, error);
    if (scheme === UNKNOWN || public_ip_id === UNKNOWN) return;
    if (scheme === "public" && isBlank(public_ip_id)) {
      const cure = "Set public_ip_id to the id of a frostmoln_public_ip.";
      error("A public load balancer needs a public IP", cure, "public_ip_id");
    } else if ((scheme ?? "internal") === "internal" && !isBlank(public_ip_id)) {
      const cure = 'Set scheme = "public", or remove public_ip_id.';
      error("An internal load balancer has no public IP", cure, "public_ip_id");
    }
  },
  plan: planType,
  async verify({ vpc_id, subnet_id, vip_address }, api) {
    const subnet = subnet_id ? await api.find(path`/subnets/${subnet_id}`, Network) : null;
    const { vpcId, cidrBlock } = subnet ?? {};
    return {
      subnet_id:
        vpc_id &&
        vpcId &&
        !sameId(vpcId, vpc_id) &&
        `The subnet is in another VPC, ${vpcId}. Set vpc_id to that, or choose another subnet.`,
      vip_address:
        liesOutside(vip_address, cidrBlock) &&
        `The address is outside the subnet. Choose one in ${cidrBlock}, or leave vip_address out.`,
    };
  },
  observe({ shown }, prior, { warn }) {
    const types = bothNames(shown.type ?? prior.type ?? "l7");
    if (shown.scheme === "public" || !prior.public_ip_id) return types;
    warn(
      `The public IP was detached from load balancer "${prior.name}"`,
      `Terraform can only attach ${prior.public_ip_id} by replacing the balancer. To keep the balancer and its address, attach the IP to the port ${shown.vip_port_id ?? prior.vip_port_id} in the portal, and plan again.`,
      "public_ip_id",
    );
    return { ...types, public_ip_id: null };
  },
});

export const loadBalancerLookup = lookupOf(loadBalancer, {
  doc: "An existing load balancer, by its ID or its name. Load balancers that belong to a managed service cannot be found.",
  by: ["id", "name"],
  narrowBy: ["vpc_id"],
  attributes: {
    id: optionalComputed(idType, "ID of the load balancer. Set this or `name`.", { check: checkId }),
    type: computed(string, "`l7` or `l4`.", { absent: "l7" }),
    tenant_id: computed(nullable(idType), "ID of the tenant that owns the load balancer."),
  },
});
