import * as v from "valibot";
import type { Spell } from "../../platform/ids";
import { requiredText } from "../../platform/refusal";
import { SERVICES } from "./scopes";

/** The prefix of each type whose IDs the server respells in a target. */
const PREFIXES: Partial<Record<string, Partial<Record<string, string>>>> = {
  compute: { instances: "ins", images: "img", snapshots: "img", "launch-templates": "lt", "scale-groups": "asg" },
  network: {
    vpcs: "vpc",
    gateways: "vpc",
    "vpc-routes": "vpc",
    subnets: "sub",
    "security-groups": "sg",
    "public-ips": "pip",
    "load-balancers": "lb",
    "dns-zones": "dnz",
    routers: "rtr",
  },
  identity: {
    "api-keys": "key",
    "iam-policies": "pol",
    "iam-groups": "grp",
    "workload-identity": "wib",
    users: "usr",
    roles: "role",
    "audit-logs": "aud",
  },
  storage: { volumes: "vol", snapshots: "vsn" },
  database: { databases: "db", "database-parameter-groups": "dbp" },
  cache: { caches: "cch", "redis-instances": "cch" },
  appgw: { "application-gateways": "agw" },
  kubernetes: { "kubernetes-clusters": "k8s" },
  messaging: { messaging: "mq" },
  quotas: { "change-requests": "qr" },
  secrets: { secrets: "sec" },
  webserver: { webservers: "ws" },
};

const TARGET = /^frn:([^:]+):([^:]*):([^:]*):([^/]+)(?:\/(.*))?$/;
const OPERATION = new RegExp(`^(\\*|(${SERVICES.join("|")})(:[a-z*-]+){1,2})$`);

const target = v.pipe(
  v.string(),
  v.check((text) => text === "*" || TARGET.test(text), "must be * or frn:service:region:tenant:type/id"),
  v.check((text) => text === "*" || TARGET.exec(text)?.[2] === "*", "must have the region *"),
);

const rule = v.strictObject({
  name: v.nullish(v.string(), ""),
  access: v.picklist(["allow", "deny"]),
  operations: v.pipe(v.array(v.pipe(v.string(), v.regex(OPERATION, "is not in the catalog"))), v.nonEmpty()),
  targets: v.pipe(v.array(target), v.nonEmpty()),
  constraints: v.nullish(
    v.record(
      v.picklist(["equals", "notEquals", "like", "ipInRange", "before", "after"]),
      v.record(requiredText, v.union([v.string(), v.array(v.string())])),
    ),
    {},
  ),
});

const policy = v.strictObject({ schemaVersion: v.literal("1"), rules: v.pipe(v.array(rule), v.nonEmpty()) });

export const documentSchema = v.lazy((input) => (Array.isArray(input) ? v.array(policy) : policy));
export type PolicyDocument = v.InferOutput<typeof documentSchema>;

const respell = (spell: Spell, prefix: string | undefined, text: string) =>
  prefix && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ? spell(prefix, text.toLowerCase()) : text;

function respellTarget(spell: Spell, text: string): string {
  const [, service, region, tenant = "", type = "", id] = TARGET.exec(text) ?? [];
  if (!service) return text;
  const rest = id === undefined ? "" : `/${respell(spell, PREFIXES[service]?.[type], id)}`;
  return `frn:${service}:${region}:${respell(spell, "ten", tenant)}:${type}${rest}`;
}

const sortedMap = <T>(map: Record<string, T>, change: (value: T, key: string) => unknown) =>
  Object.fromEntries(
    Object.entries(map)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, value]) => [key, change(value, key)]),
  );

function respellValue(spell: Spell, key: string, value: string | string[]): unknown {
  if (key !== "frn:tenant") return value;
  return Array.isArray(value) ? value.map((each) => respell(spell, "ten", each)) : respell(spell, "ten", value);
}

/** The document as the server writes it back, which is never quite what it was sent. */
export function rewritten(document: PolicyDocument, spell: Spell): object {
  if (Array.isArray(document)) return document.map((each) => rewritten(each, spell));
  const rules = document.rules.map(({ access, constraints, name, operations, targets }) => ({
    access,
    constraints:
      Object.keys(constraints).length === 0
        ? undefined
        : sortedMap(constraints, (byKey) => sortedMap(byKey, (value, key) => respellValue(spell, key, value))),
    name,
    operations,
    targets: targets.map((each) => respellTarget(spell, each)),
  }));
  return { rules, schemaVersion: document.schemaVersion };
}
