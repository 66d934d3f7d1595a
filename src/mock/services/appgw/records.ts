import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import type { Port, PublicIp, Rule, SecurityGroup, Subnet } from "../network/shared";

/** Values that the mock checks and shows again, but does not act on. */
export type Fields = Record<string, unknown>;

/** A gateway, listener or route. */
export interface PolicyHolder extends Stored {
  policy?: Policy;
}

export interface Gateway extends PolicyHolder {
  flavorId: string;
  subnet: Subnet;
  publicIpMode: string;
  publicIp: PublicIp;
  port: Port;
  group: SecurityGroup;
  provisioned: boolean;
  configGeneration: number;
  configRevision?: number;
  configStatus: string;
  configDetail?: string;
  configAppliedAt?: string;
  appliedWafVersion: number;
  childWrittenAt: number;
  /** When the config apply that is under way was sent. */
  applySentAt?: number;
  /** What the last successful apply put on the appliance. */
  serving?: Fields;
}

export interface Child extends Stored {
  /** The `updatedAt` of replies, which is finer than the platform's other times. */
  writtenAt: string;
}

export interface Listener extends Child, PolicyHolder {
  parent: Gateway;
  protocol: string;
  port: number;
  portRangeEnd?: number;
  pool?: Pool;
  defaultCertificate?: Certificate;
  sniCertificates: Certificate[];
  fields: Fields;
}

export interface Route extends Child, PolicyHolder {
  parent: Listener;
  pool: Pool;
  priority: number;
  requestHeadersSet: Record<string, string>;
  responseHeadersSet: Record<string, string>;
  fields: Fields;
}

export interface Pool extends Child {
  parent: Gateway;
  fields: Fields;
}

export interface Backend extends Child {
  parent: Pool;
  address: string;
  port: number;
  weight: number;
}

export interface HealthCheck extends Stored {
  parent: Pool;
  fields: Fields;
}

export interface Authorization extends Child {
  parent: Gateway;
  port: number;
  rule: Rule;
}

export interface Certificate extends Child {
  parent: Gateway;
  chainPem: string;
  privateKeyPem: string;
  fields: Fields;
}

export interface Version {
  version: number;
  contentHash: string;
  publishedAt: string;
  mode: unknown;
  rules: Fields[];
  exclusions: Fields[];
}

export interface Policy extends Child {
  parent: Gateway;
  scope: string;
  fields: Fields;
  active?: Version;
  nextSecRuleId: number;
  ruleWrittenAt: number;
}

/** A rule or an exclusion in a policy's draft. Its name is its key. */
export interface DraftItem extends Child {
  parent: Policy;
  ordinal: number;
  revision: number;
  secRuleId?: number;
  fields: Fields;
}

export interface DryRun extends Stored {
  parent: Policy;
  contentHash: string;
  /** The policy's settings changed after it. */
  voided?: boolean;
  findings?: Fields;
}

export const gateways = store<Gateway>({ noun: "application gateway", prefix: "agw" });
export const listeners = store<Listener>({ noun: "gateway listener", prefix: "agl", parent: gateways });
export const routes = store<Route>({ noun: "gateway route", prefix: "agr", parent: listeners });
export const pools = store<Pool>({ noun: "backend pool", prefix: "agp", parent: gateways });
export const backends = store<Backend>({ noun: "backend", prefix: "agb", parent: pools });
export const healthChecks = store<HealthCheck>({ noun: "health check", key: "singleton", parent: pools });
export const authorizations = store<Authorization>({ noun: "authorization", prefix: "aga", parent: gateways });
export const certificates = store<Certificate>({ noun: "certificate", prefix: "crt", parent: gateways });
export const policies = store<Policy>({ noun: "WAF policy", prefix: "waf", parent: gateways });
export const wafRules = store<DraftItem>({ noun: "WAF rule", key: "name", parent: policies });
export const exclusions = store<DraftItem>({ noun: "WAF exclusion", key: "name", parent: policies });
export const dryRuns = store<DryRun>({ noun: "dry run", prefix: "wdr", parent: policies });
