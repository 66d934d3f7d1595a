// Valid creates that set the arguments which the cases leave out.
import { throwawayCertificate } from "../services/appgw/set-up";
import { PUBLIC_KEY } from "../support/in-process";

const ZONE = "falkenberg";
const REGION = "sweden";
const TAINTS = [{ key: "batch", value: "yes", effect: "PreferNoSchedule" }];

const withUpdates =
  (more) =>
  ({ updates }) => [{ ...updates, ...more }];
const writeOnly = (name, value) => ({ [name]: undefined, [`${name}_wo`]: value, [`${name}_wo_version`]: "1" });
const idOf = async (seeding) => (await seeding).id;

const cache = withUpdates({ require_tls: false, persistence_mode: "aof", eviction_policy: "allkeys-lru" });
const webServer = withUpdates({ require_tls: false, php_enabled: true, php_version: "8.3" });
const backup = () => [{ type: "full" }];
const replica = () => [{ flavor_id: "db.gp1.medium" }];
const bucketRule =
  (more) =>
  ({ updates }) => [{ rules: [{ ...updates.rules[0], ...more }] }];

/** By type: changes to the case's values. A type that is not here has one variant, which is all of its updates. */
export const VARIANTS = {
  application_gateway: async ({ mock }) => [
    { public_ip_mode: "selected", public_ip_id: await idOf(mock.seed("publicIps")) },
  ],
  async appgw_listener({ mock, values }) {
    const part = (kind, name) => idOf(mock.seed(kind, { gatewayId: values.gateway_id, name }));
    const geo = { geo_block_mode: "deny", geo_countries: ["SE"] };
    const https = { sni_certificate_ids: [await part("appgwCertificates", "sni")], tls_cipher_profile: "modern" };
    const noTls = { default_certificate_id: undefined, tls_min_version: undefined };
    const pool = await part("appgwBackendPools", "tcp");
    return [
      { ...https, ...geo, denied_cidrs: ["198.51.100.0/24"], rate_limit_burst: 20 },
      { ...noTls, protocol: "tcp", port: 5000, port_range_end: 5010, backend_pool_id: pool },
      { ...noTls, protocol: "http", port: 8080, redirect_to_https: true },
    ];
  },
  appgw_route: () => [
    { action: "forward", rewrite_path_prefix: "/v2", response_headers_set: { "X-Frame-Options": "DENY" } },
    { path_match_type: "regex", path: "^/api/v[0-9]+" },
  ],
  appgw_backend: () => [{ weight: 7, source_kind: "address" }],
  appgw_backend_authorization: () => [{ adopt_existing: true }],
  appgw_certificate: () => {
    const { chain_pem, private_key_pem } = throwawayCertificate();
    return [{ chain_pem, ...writeOnly("private_key_pem", private_key_pem) }];
  },
  appgw_waf_policy: ({ updates }) => [{ ...updates, managed_ruleset_version: "4.7.0" }, { scope: "overlay" }],
  appgw_waf_rule: ({ updates }) => [
    updates,
    {
      kind: "managedOverride",
      builder_json: undefined,
      managed_secrule_id: 942_100,
      managed_action: "updateTarget",
      managed_target: "!ARGS:q",
    },
  ],
  appgw_waf_exclusion: ({ updates }) => [updates, { target_secrule_id: undefined, target_tag: "attack-sqli" }],
  async appgw_waf_policy_attachment({ mock, values }) {
    const [{ id: backendPoolId }] = (await mock.objects("appgwBackendPools")).slice(-1);
    return [
      {
        listener_id: values.listener_id,
        route_id: await idOf(mock.seed("appgwRoutes", { listenerId: values.listener_id, backendPoolId })),
      },
    ];
  },
  appgw_waf_policy_publication: () => [{ rule_revisions: { rule: 1 }, max_newly_blocked: 5 }],
  load_balancer: async ({ mock }) => [
    { type: "l4", scheme: "public", public_ip_id: await idOf(mock.seed("publicIps")), vip_address: "10.0.1.200" },
    { provider_type: "ovn" },
  ],
  lb_listener: ({ updates }) => [updates, { protocol: "terminated_https", tls_certificate_id: "certificate" }],
  lb_pool: ({ updates }) => [
    { ...updates, proxy_protocol: "v2" },
    { session_persistence: { type: "SOURCE_IP", persistence_timeout: 60, persistence_granularity: "255.255.255.0" } },
  ],
  async lb_member({ mock, values, updates }) {
    const { subnetId } = await mock.object("loadBalancers", values.load_balancer_id);
    return [{ ...updates, subnet_id: subnetId, cross_vpc: true, drain: "1s" }];
  },
  bucket: withUpdates({ region: REGION }),
  bucket_cors_configuration: bucketRule({ id: "app", allowed_headers: ["Authorization"], expose_headers: ["ETag"] }),
  bucket_lifecycle_configuration: bucketRule({
    noncurrent_version_expiration_days: 7,
    abort_incomplete_multipart_upload_days: 2,
  }),
  redis_instance: cache,
  valkey_instance: cache,
  async instance({ mock }) {
    await mock.seed("sshKeys", { name: "ops", publicKey: PUBLIC_KEY });
    const [script, password] = ["#!/bin/sh\ntrue", "a-Long-password-1"];
    return [
      { zone: ZONE, ssh_key_names: ["ops"], instance_access: true, user_data: script, console_password: password },
      { ...writeOnly("user_data", script), ...writeOnly("console_password", password), power_state: "running" },
    ];
  },
  async postgres_instance({ mock, values, updates, sleep }) {
    const place = { vpcId: values.vpc_id, subnetId: values.subnet_id };
    const like = { type: "postgresql", typeVersion: values.version, flavorId: values.flavor_id, storageGb: 20 };
    const source = await idOf(mock.seed("databases", { name: "source", ...place, ...like, backupEnabled: true }));
    const backup_id = await idOf(mock.seed("databaseBackups", { instanceId: source }));
    await sleep(600_000);
    const point_in_time = new Date(Date.now() - 120_000).toISOString().replace(/\.\d+/, "");
    return [
      { ...updates, backup_enabled: true, require_tls: false },
      { ha_enabled: true },
      { version: values.version, restore_from: { source_instance_id: source, backup_id } },
      { version: values.version, restore_from: { source_instance_id: source, point_in_time } },
    ];
  },
  mysql_instance: withUpdates({ require_tls: false, ha_enabled: false }),
  postgres_backup: backup,
  mysql_backup: backup,
  postgres_read_replica: replica,
  mysql_read_replica: replica,
  launch_template: ({ updates }) => [updates, writeOnly("user_data", "#!/bin/sh\ntrue")],
  image: withUpdates({ container_format: "bare", os_version: "13", architecture: "x86_64" }),
  kubernetes_cluster: ({ values, updates }) => [
    {
      ...updates,
      control_plane_tier: "production",
      region: REGION,
      retained_volumes_on_destroy: "keep",
      store_kubeconfig: false,
      initial_node_pool: {
        ...values.initial_node_pool,
        name: "first",
        labels: { role: "batch" },
        taints: TAINTS,
        tags: { pool: "first" },
      },
    },
  ],
  messaging_instance: ({ updates }) => [
    { ...updates, require_tls: false, type: "lavinmq", version: "2.3" },
    { engine: "lavinmq" },
  ],
  messaging_user: () => [{ store_password: false }],
  vpc: () => [{ dns_label: "label", enable_dns_hostnames: true }],
  subnet: () => [{ zone: ZONE, cidr: "10.0.2.0/24", gateway_ip: "10.0.2.254" }],
  security_group: () => [{ delete_default_egress: true }],
  security_group_rule: () => [{ remote_group_id: undefined, remote_cidr: "192.0.2.0/24" }],
  public_ip: () => [{ acknowledge_address_loss: true }],
  container_registry_cache: () => [writeOnly("password", "a-password")],
  secret: () => [{ ...writeOnly("secret_value", "{}"), content_type: "application/json", max_versions: 3 }],
  volume: () => [{ snapshot_id: undefined, volume_type: "hdd", zone: ZONE, encrypted: false }],
  tenant_default_tags: () => [{ apply_to_existing_on_change: true }],
  tag_color: () => [{ organization_id: "44444444-0000-4000-8000-000000000001" }],
  nginx_instance: webServer,
  apache_instance: webServer,
  webserver_domain: () => [{ tls_enabled: false, is_default: true }],
};

/** No create may set these. Most are there for older objects, and a raw rule must hold an ID that is not known yet. */
export const NEVER_VALID = [
  "api_key.scopes",
  "appgw_backend.source_id",
  "appgw_waf_rule.raw",
  "s3_credential.ip_whitelist",
  "postgres_instance.parameter_group_id",
  "mysql_instance.parameter_group_id",
  "kubernetes_cluster.public_ip_id",
  "workload_identity_binding.scopes",
  "nginx_instance.tls_enabled",
  "apache_instance.tls_enabled",
];
