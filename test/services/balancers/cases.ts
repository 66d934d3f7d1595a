async function seedSubnet(mock, name) {
  const vpc = await mock.seed("vpcs", { name });
  const subnet = await mock.seed("subnets", { name, vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  return { vpcId: vpc.id, subnetId: subnet.id };
}

const seedBalancer = async (mock, name) =>
  (await mock.seed("loadBalancers", { name, ...(await seedSubnet(mock, name)) })).id;

async function seedPool(mock, name) {
  const loadBalancerId = await seedBalancer(mock, name);
  return { load_balancer_id: loadBalancerId, pool_id: (await mock.seed("lbPools", { loadBalancerId })).id };
}

export default {
  load_balancer: {
    kind: "loadBalancers",
    olderState: ({ type, provider_type, ...rest }, version) => ({
      ...rest,
      ...(version ? { type } : { provider_type }),
    }),
    untested: { provider_type: "It is another name for type, and balancers.test.ts moves between the two." },
    async setUp(mock) {
      const { vpcId, subnetId } = await seedSubnet(mock, "for-balancer");
      return {
        values: { name: "it", description: "words", vpc_id: vpcId, subnet_id: subnetId },
        updates: { name: "renamed", description: "new words" },
        refused: { vip_address: "10.0.1.200" },
        replacements: { type: "l4" },
      };
    },
  },
  lb_listener: {
    kind: "lbListeners",
    async setUp(mock) {
      const { load_balancer_id, pool_id } = await seedPool(mock, "for-listener");
      return {
        values: { load_balancer_id, name: "it", protocol: "http", protocol_port: 80, allowed_cidrs: ["0.0.0.0/0"] },
        updates: {
          name: "renamed",
          allowed_cidrs: ["192.0.2.0/24", "10.0.0.0/8"],
          insert_headers: { "X-Forwarded-For": "true" },
          default_pool_id: pool_id,
          connection_limit: 100,
        },
        refused: { tls_certificate_id: "another" },
        replacements: { protocol_port: 8080 },
      };
    },
  },
  lb_pool: {
    kind: "lbPools",
    async setUp(mock) {
      const loadBalancerId = await seedBalancer(mock, "for-pool");
      return {
        values: {
          load_balancer_id: loadBalancerId,
          listener_id: (await mock.seed("lbListeners", { loadBalancerId })).id,
          name: "it",
          protocol: "tcp",
          lb_algorithm: "round_robin",
        },
        updates: {
          name: "renamed",
          lb_algorithm: "least_connections",
          session_persistence: { type: "APP_COOKIE", cookie_name: "session" },
        },
        refused: { proxy_protocol: "v2" },
        replacements: { protocol: "http" },
      };
    },
  },
  lb_member: {
    kind: "lbMembers",
    setUp: async (mock) => ({
      values: { ...(await seedPool(mock, "for-member")), address: "10.0.1.50", protocol_port: 80, name: "it" },
      updates: { name: "renamed", weight: 0 },
      local: { cross_vpc: true, drain: "1s" },
      replacements: { address: "10.0.1.51" },
    }),
  },
  lb_health_monitor: {
    kind: "lbHealthMonitors",
    key: (state) => state.pool_id,
    foundByKey: true,
    importId: (state) => `${state.load_balancer_id}/${state.pool_id}`,
    setUp: async (mock) => ({
      values: { ...(await seedPool(mock, "for-monitor")), type: "http" },
      updates: {
        delay: 10,
        timeout: 4,
        max_retries: 5,
        url_path: "/up",
        http_method: "HEAD",
        expected_codes: "200-299",
      },
      replacements: { type: "https" },
    }),
  },
};
