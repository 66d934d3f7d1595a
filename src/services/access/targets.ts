// What a rule applies to: `*`, or frn:SERVICE:REGION:TENANT:TYPE/ID.
import { idKey } from "../../api/ids";

/** For each type whose UUIDs the platform turns into public IDs, their prefix. */
const PREFIXES = new Map(
  Object.entries({
    "appgw:application-gateways": "agw",
    "cache:caches": "cch",
    "cache:redis-instances": "cch",
    "compute:images": "img",
    "compute:instances": "ins",
    "compute:launch-templates": "lt",
    "compute:scale-groups": "asg",
    "compute:snapshots": "img",
    "database:database-parameter-groups": "dbp",
    "database:databases": "db",
    "identity:api-keys": "key",
    "identity:audit-logs": "aud",
    "identity:iam-groups": "grp",
    "identity:iam-policies": "pol",
    "identity:roles": "role",
    "identity:users": "usr",
    "identity:workload-identity": "wib",
    "kubernetes:kubernetes-clusters": "k8s",
    "messaging:messaging": "mq",
    "network:dns-zones": "dnz",
    "network:gateways": "vpc",
    "network:load-balancers": "lb",
    "network:public-ips": "pip",
    "network:routers": "rtr",
    "network:security-groups": "sg",
    "network:subnets": "sub",
    "network:vpc-routes": "vpc",
    "network:vpcs": "vpc",
    "quotas:change-requests": "qr",
    "secrets:secrets": "sec",
    "storage:snapshots": "vsn",
    "storage:volumes": "vol",
    "webserver:webservers": "ws",
  }),
);

const FIVE_PARTS = /^([^:]*):([^:]*):([^:]*):([^:]*):([^/]*)(?:\/(.*))?$/s;

export function checkTarget(target: string): string | undefined {
  const region = FIVE_PARTS.exec(target)?.[3] ?? "*";
  return region === "*"
    ? undefined
    : `The target ${JSON.stringify(target)} names a region, which the platform refuses. Write * as its third part.`;
}

/** The same for a UUID and for its public ID with this prefix. */
export const comparableId = (id: string, prefix: string | undefined): string =>
  prefix && !id.includes("/") && (id.startsWith(`${prefix}_`) || !id.includes("_")) ? idKey(id) : id;

export function comparableTarget(target: string): string {
  const [, scheme, service, region, tenant = "", type, id] = FIVE_PARTS.exec(target) ?? [];
  if (scheme !== "frn") return target;
  const object = id === undefined ? type : `${type}/${comparableId(id, PREFIXES.get(`${service}:${type}`))}`;
  return [scheme, service, region, comparableId(tenant, "ten"), object].join(":");
}
