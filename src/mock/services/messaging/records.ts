import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import { instanceStore, type Managed } from "../managed/shared";

export interface Broker extends Managed {
  persistenceMode: string;
  publicName?: string;
  /** Its credentials are being rotated. */
  rotating?: boolean;
  /** It is too old to have vhosts, users and permissions. */
  beforeObjects?: boolean;
  changesUnderWay: number;
}

export interface BrokerObject extends Stored {
  failureReason?: string;
  operationId?: string;
}

export interface Vhost extends BrokerObject {
  parent: Broker;
}

export interface User extends BrokerObject {
  parent: Broker;
  password: string;
}

/** Its name is its vhost's. */
export interface Permission extends BrokerObject {
  parent: User;
  patterns: { configure: string; write: string; read: string };
}

export const brokers = instanceStore<Broker>({ noun: "messaging instance", prefix: "mq", resourceType: "messaging" });
export const vhosts = store<Vhost>({ noun: "vhost", key: "name", parent: brokers });
export const users = store<User>({ noun: "user", key: "name", parent: brokers });
export const permissions = store<Permission>({ noun: "permission", key: "name", parent: users });
