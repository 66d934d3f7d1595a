import { store } from "../../kind/store";
import type { AddressPool, Block } from "../../platform/addresses";
import type { Stored } from "../../platform/record";

// Records point at each other in both directions, so that no request has to scan a store.

export interface Vpc extends Stored {
  block: Block;
  dnsLabel: string;
  isDefault: boolean;
  subnets: Set<Subnet>;
  ports: Set<Port>;
  /** Those that are on a port. */
  publicIps: Set<PublicIp>;
  gateway?: Gateway;
  routesWrittenAt: number;
}

/** Its name is its destination. */
export interface Route extends Stored {
  parent: Vpc;
  destination: Block;
  nextHop: string;
}

export interface Subnet extends Stored {
  vpc: Vpc;
  block: Block;
  zone?: string;
  gatewayIp: string;
  dnsServers: string[];
  pool: AddressPool;
  ports: Set<Port>;
}

export interface Gateway extends Stored {
  vpc: Vpc;
  origin: string;
  /** The platform's choice, when no public IP is pinned. */
  ownAddress?: string;
  publicIp?: PublicIp;
}

export interface SecurityGroup extends Stored {
  vpcId?: string;
  isDefault: boolean;
  managedBy?: string;
  internal?: boolean;
  referringRules: Set<Rule>;
  ports: Set<Port>;
}

export interface Rule extends Stored {
  parent: SecurityGroup;
  direction: string;
  protocol: string;
  portRangeMin?: number;
  portRangeMax?: number;
  remoteCidr?: string;
  remoteGroup?: SecurityGroup;
}

export interface PublicIp extends Stored {
  address: string;
  port?: Port;
  gateway?: Gateway;
}

/** An address in a network. It keeps its subnet, VPC and groups from being deleted. */
export interface Port extends Stored {
  /** The UUID of the instance that has it. Other services hold ports too. */
  instanceId?: string;
  vpc?: Vpc;
  subnet?: Subnet;
  address: string;
  groups: Set<SecurityGroup>;
  publicIp?: PublicIp;
}

export const vpcs = store<Vpc>({ noun: "VPC", prefix: "vpc" });
export const routes = store<Route>({ noun: "route", key: "name", parent: vpcs });
export const subnets = store<Subnet>({ noun: "subnet", prefix: "sub" });
export const gateways = store<Gateway>({ noun: "gateway", prefix: "vpc" });
export const securityGroups = store<SecurityGroup>({
  noun: "security group",
  prefix: "sg",
  isHidden: (group) => group.internal === true,
});
export const rules = store<Rule>({ noun: "security group rule", prefix: "sgr", parent: securityGroups });
export const publicIps = store<PublicIp>({ noun: "public IP", prefix: "pip" });
export const ports = store<Port>({ noun: "port", prefix: "nic" });
