import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import type { Tenant } from "../../platform/tenant";
import type { Port, Subnet } from "../network/shared";

export interface Balancer extends Stored {
  subnet: Subnet;
  type: "l7" | "l4";
  /** It has the VIP, and a public balancer's public IP. */
  port: Port;
  /** It belongs to a managed service, and the API does not show it. */
  internal?: boolean;
}

export interface Listener extends Stored {
  parent: Balancer;
  protocol: string;
  protocolPort: number;
  allowedCidrs: string[];
  insertHeaders?: Record<string, string>;
  /** The one link between a listener and a pool, whichever side asked for it. */
  defaultPool?: Pool;
  tlsCertificateId?: string;
  connectionLimit: number;
}

export interface Pool extends Stored {
  parent: Balancer;
  protocol: string;
  lbAlgorithm: string;
  proxyProtocol: string;
  sessionPersistence?: object;
}

export interface Member extends Stored {
  parent: Pool;
  address: string;
  protocolPort: number;
  subnet?: Subnet;
  weight: number;
}

export interface Monitor extends Stored {
  parent: Pool;
  type: string;
  delay: number;
  timeout: number;
  maxRetries: number;
  urlPath?: string;
  httpMethod?: string;
  expectedCodes?: string;
}

export const balancers = store<Balancer>({
  noun: "load balancer",
  prefix: "lb",
  isHidden: (balancer) => balancer.internal === true,
});
export const listeners = store<Listener>({ noun: "listener", prefix: "lbl", parent: balancers });
export const pools = store<Pool>({ noun: "pool", prefix: "lbp", parent: balancers });
export const members = store<Member>({ noun: "member", prefix: "lbm", parent: pools });
export const monitors = store<Monitor>({ noun: "health monitor", prefix: "lbh", key: "singleton", parent: pools });

export function provisioningStatus(tenant: Tenant, balancer: Balancer): string {
  if (balancer.busy === "deleting") return "PENDING_DELETE";
  if (balancer.status === "creating") return "PENDING_CREATE";
  if (balancer.status === "error") return "ERROR";
  const children: Stored[] = [
    ...listeners.all(tenant, balancer),
    ...pools
      .all(tenant, balancer)
      .flatMap((pool) => [pool, ...members.all(tenant, pool), ...monitors.all(tenant, pool)]),
  ];
  const isChanging = balancer.status === "updating" || children.some((one) => one.busy || one.status === "creating");
  return isChanging ? "PENDING_UPDATE" : "ACTIVE";
}
