import { type Store, store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import { invalid } from "../../platform/refusal";
import { type Tags, tagRules } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import type { Instance } from "../compute/shared";
import { settings } from "./settings";

// Other objects are named by UUID, since they may go while a template or a group still names them.

export interface Template extends Stored {
  spec: {
    flavorId: string;
    imageId: string;
    vpcId: string;
    sshKeyIds: string[];
    securityGroupIds: string[];
    userData: string;
    metadata: Tags;
  };
}

export interface Group extends Stored {
  spec: {
    launchTemplateId: string;
    minSize: number;
    maxSize: number;
    desiredCapacity: number;
    subnetIds: string[];
    loadBalancerPoolIds: string[];
    healthCheckType: string;
    healthCheckGracePeriod: number;
    cooldownSeconds: number;
    warmupSeconds: number;
    terminationPolicy: string;
  };
  members: Instance[];
  /** Shown in place of the number of members. */
  currentSize?: number;
}

export const templates = store<Template>({ noun: "launch template", prefix: "lt" });
export const groups = store<Group>({ noun: "scale group", prefix: "asg" });

export const anyTags = tagRules(Infinity, () => false);

/** The UUID of an object that a request names. An unknown one is the request's fault, and so no 404. */
export function uuidOf<T extends Stored>(objects: Store<T>, tenant: Tenant, field: string, id: string): string {
  const found = objects.find(tenant, id);
  if (!found) throw invalid(field, `${objects.options.noun} ${id} not found`);
  return found.id;
}

/** A list or a map after a write. */
export function replaced<T extends object>(tenant: Tenant, old: T, sent: T | null | undefined): T {
  return !sent || (settings.of(tenant).fleetsIgnoreEmpty && Object.keys(sent).length === 0) ? old : sent;
}
