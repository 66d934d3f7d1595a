import type { AddressPool, Block } from "./addresses";
import type { Flavor, Image, VolumeTier } from "./catalog";
import type { Tags } from "./tags";

// Records point at each other in both directions, so that no request has to scan a collection.

export interface Stored {
  /** Always the UUID. */
  id: string;
  /** Creation order, which page markers refer to. */
  position: number;
  name: string;
  description?: string;
  status: string;
  /** Shown in place of `status` while an operation runs. */
  busy?: string;
  tags: Tags;
  /** Keys that the platform owns, returned with the customer's. */
  stampedTags: Tags;
  createdAt: string;
  updatedAt?: string;
  platformMade?: boolean;
  gone?: boolean;
}

export interface Instance extends Stored {
  flavor: Flavor;
  image: Image;
  zone: string;
  /** The VPC and DNS label under which `Tenant.hostnames` counts it. */
  hostnameKey: string;
  ports: Port[];
  volumes: Set<Volume>;
  sshKeyNames: string[];
  userData?: string;
  consolePassword?: string;
  instanceAccess: boolean;
}

export interface Port {
  id: string;
  instance: Instance;
  vpc?: Vpc;
  subnet?: Subnet;
  address: string;
  groups: Set<SecurityGroup>;
  publicIp?: PublicIp;
}

export interface SshKey extends Stored {
  publicKey: string;
}

export interface Vpc extends Stored {
  block: Block;
  dnsLabel: string;
  isDefault: boolean;
  subnets: Set<Subnet>;
  ports: Set<Port>;
  /** Those that are on a port. */
  publicIps: Set<PublicIp>;
  gateway?: Gateway;
  /** By destination. */
  routes: Map<string, Route>;
  routesWrittenAt: number;
}

export interface Route {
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
  rules: Set<Rule>;
  referringRules: Set<Rule>;
  ports: Set<Port>;
}

export interface Rule extends Stored {
  group: SecurityGroup;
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

export interface Volume extends Stored {
  size: number;
  tier: VolumeTier;
  zone: string;
  sourceSnapshotId?: string;
  attachment?: { id: string; instance: Instance; device: string; attachedAt: string };
  snapshots: Set<Snapshot>;
}

export interface Snapshot extends Stored {
  volume: Volume;
  size: number;
}
