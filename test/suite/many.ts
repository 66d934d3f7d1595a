// How to have many objects of each type at once.
const address = (n, network = "10.0") => `${network}.${2 + Math.floor(n / 200)}.${20 + (n % 200)}`;
const seeded = async (mock, kind, body) => (await mock.seed(kind, body)).id;
/** For a type of which a parent has one, or which the platform allows only a few of under one parent. */
const ownParents = (_, { mock, file, typeCase }) => typeCase.setUp(mock, { file }).then(({ values }) => values);
const inOwnBucket = async (n, { mock }) => ({ bucket: (await mock.seed("buckets", { name: `bucket-${n}` })).name });
const byKey = (n) => ({ rule_key: `rule-${n}` });

/** What sets object `n` apart from the values of its case. By default that is its name. */
const DISTINCT = {
  iam_policy_attachment: async (_, { mock }) => ({ attachee_id: await seeded(mock, "apiKeys") }),
  appgw_listener: (n) => ({ name: `it-${n}`, port: 10_000 + n }),
  appgw_route: (n) => ({ name: `it-${n}`, path: `/${n}`, priority: n }),
  appgw_backend: (n) => ({ address: address(n) }),
  appgw_backend_authorization: async (_, { mock }) => ({ security_group_id: await seeded(mock, "securityGroups") }),
  appgw_health_check: ownParents,
  appgw_config_apply: ownParents,
  appgw_waf_rule: byKey,
  appgw_waf_exclusion: byKey,
  appgw_waf_policy_attachment: ownParents,
  appgw_waf_policy_publication: ownParents,
  lb_listener: (n) => ({ name: `it-${n}`, protocol_port: 10_000 + n }),
  lb_pool: (n) => ({ name: `it-${n}`, listener_id: undefined }),
  lb_member: (n) => ({ name: `it-${n}`, address: address(n) }),
  lb_health_monitor: ownParents,
  bucket_cors_configuration: inOwnBucket,
  bucket_lifecycle_configuration: inOwnBucket,
  instance_port_security_groups: ownParents,
  postgres_read_replica: ownParents,
  mysql_read_replica: ownParents,
  dns_zone: (n) => ({ name: `zone-${n}.example.` }),
  workload_identity_binding: (n) => ({ service_account: `it-${n}` }),
  messaging_permission: async (n, { mock, values }) => ({
    user: (await mock.seed("messagingUsers", { instanceId: values.instance_id, name: `user-${n}` })).name,
  }),
  subnet: (n) => ({ name: `it-${n}`, cidr: `10.0.${n}.0/24` }),
  gateway: ownParents,
  vpc_route: (n) => ({ destination: `${address(n, "192.168")}/32` }),
  security_group_rule: (n) => ({ port_range_max: 1000 + n }),
  public_ip: ownParents,
  public_ip_association: ownParents,
  volume_attachment: ownParents,
  tag_color: (n) => ({ value: `value-${n}` }),
  webserver_domain: (n) => ({ domain_name: `www${n}.example.com` }),
  webserver_deployment: ownParents,
};

export const sharesItsParents = ({ name }) => DISTINCT[name] !== ownParents;

/** A tenant has one of each, or one cache for each of a few upstreams. */
export const NEVER_MANY = [
  "container_registry",
  "container_registry_cache",
  "container_registry_retention",
  "tenant_default_tags",
];

/** The configuration of `count` objects like the subject's one. */
export async function manyOf(subject, count) {
  const { typeCase, values } = subject;
  const distinct = DISTINCT[typeCase.name] ?? ((n) => ({ name: `${values.name}-${n}` }));
  const configuration = {};
  for (let n = 0; n < count; n++)
    configuration[`${typeCase.type}.n${n}`] = { ...values, ...(await distinct(n, subject)) };
  return configuration;
}

/** The requests that a command sends, and the bytes of the answers. */
export async function trafficOf(mock, command) {
  const traffic = { requests: 0, bytes: 0 };
  const stop = mock.intercept(async (_, proceed) => {
    const reply = await proceed();
    traffic.requests++;
    if (typeof reply.body === "string") traffic.bytes += reply.body.length;
    return reply;
  });
  await command().finally(stop);
  return traffic;
}
