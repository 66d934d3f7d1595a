// Every type against a platform that answers in other spellings and orders. `-t frostmoln_vpc$` picks one type.
import { expect } from "vitest";
import { denying, throwawayCertificate } from "../services/appgw/set-up";
import { seedNetwork } from "../support/cloud";
import { pick, storedValues } from "./seen";
import { begin, forEveryTypeInCi } from "./subject";

const SOURCES = ["2001:0DB8:0:0::/64", "192.0.2.7/24"];
const pem = () => throwawayCertificate().chain_pem;
const policyWith = (...operations) =>
  JSON.stringify({
    schemaVersion: "1",
    rules: [
      {
        access: "allow",
        operations,
        targets: ["frn:compute:*:*:instances/*", "frn:network:*:*:vpcs/*"],
        constraints: { ipInRange: { "frn:sourceIp": SOURCES } },
      },
    ],
  });
const corsRule = (...allowed_methods) => ({
  allowed_origins: ["https://a.example", "https://b.example"],
  allowed_methods,
  allowed_headers: ["X-A", "X-B"],
  expose_headers: ["ETag", "X-C"],
});
const expiring = (...ids) => ids.map((id) => ({ id, enabled: true, prefix: `${id}/`, expiration_days: 30 }));
const idsOf = (objects) => objects.map(({ id }) => id);
const taint = (key) => ({ key, value: "yes", effect: "NoSchedule" });

/**
 * Values that the mock can spell in another way, which take the place of the case's own. An import must show those in
 * `differ` in that other way, or the test would prove nothing. A set has no order, so it is never among them.
 */
const RESPELLABLE = {
  api_key: () => ({ differ: ["expires_at"] }),
  iam_policy: () => ({
    values: { document: policyWith("compute:*", "network:*") },
    updates: { document: policyWith("compute:*", "storage:*") },
    differ: ["document"],
  }),
  appgw_listener: () => ({
    values: {
      allowed_cidrs: SOURCES,
      denied_cidrs: ["2001:0DB8:0:0::1", "198.51.100.1"],
      geo_block_mode: "allow",
      geo_countries: ["NO", "SE"],
    },
    differ: ["allowed_cidrs", "denied_cidrs", "geo_countries"],
  }),
  appgw_route: () => ({
    values: {
      host: "WWW.Example.com",
      request_headers_set: { "X-A": "1", "X-B": "2" },
      request_headers_remove: ["Cookie", "Via"],
    },
    differ: ["host", "request_headers_remove"],
  }),
  appgw_backend_pool: () => ({
    values: { protocol: "https", tls_server_name: "App.Internal", tls_ca_certificate: pem() + pem() },
    updates: { tls_server_name: "Other.Internal" },
    differ: ["tls_server_name", "tls_ca_certificate"],
  }),
  appgw_waf_policy: () => ({
    values: { allowed_methods: ["GET", "POST"], allowed_request_content_types: ["application/json", "text/xml"] },
    differ: ["allowed_methods", "allowed_request_content_types"],
  }),
  appgw_waf_rule: () => ({ values: { builder_json: denying("/a") }, differ: ["builder_json"] }),
  lb_listener: () => ({ values: { allowed_cidrs: SOURCES }, differ: ["allowed_cidrs"] }),
  lb_member: () => ({ values: { address: "2001:0DB8:0:0::50", cross_vpc: true }, differ: ["address"] }),
  bucket_cors_configuration: () => ({
    values: { rules: [corsRule("GET", "HEAD"), corsRule("PUT", "POST")] },
    updates: { rules: [corsRule("PUT", "POST"), corsRule("GET", "HEAD")] },
  }),
  bucket_lifecycle_configuration: () => ({
    values: { rules: expiring("a", "b") },
    updates: { rules: expiring("a", "b", "c") },
    differ: ["rules"],
  }),
  s3_credential: () => ({
    values: { allowed_actions: ["s3:GetObject", "s3:PutObject"] },
    differ: ["allowed_buckets", "allowed_actions"],
  }),
  dns_record: () => ({
    values: { type: "MX", records: ["10 Mail.Example.com", "20 backup.example.com"] },
    updates: { records: ["10 Mail.Example.com", "30 Other.example.com"] },
    differ: ["records"],
  }),
  instance: async (mock) => {
    const { placement, group, other } = await seedNetwork(mock);
    return {
      values: { ...placement, security_groups: idsOf([group, other]) },
      updates: { security_groups: [other.id] },
    };
  },
  ssh_key: () => ({ differ: ["public_key"] }),
  launch_template: () => ({ values: { ssh_key_ids: ["a", "b"] }, updates: { ssh_key_ids: ["a", "c"] } }),
  kubernetes_node_pool: () => ({ values: { taints: [taint("a"), taint("b")] } }),
  subnet: () => ({ values: { dns_servers: ["2620:00FE:0:0::FE", "9.9.9.9"] }, differ: ["dns_servers"] }),
  security_group_rule: () => ({
    values: { remote_group_id: undefined, remote_cidr: "2001:0DB8:0:0::/64" },
    differ: ["remote_cidr"],
  }),
  postgres_instance: () => ({ updates: { extensions: ["hstore", "pg_trgm"] }, differ: ["version"] }),
  mysql_instance: () => ({ differ: ["version"] }),
  redis_instance: () => ({ differ: ["version"] }),
  valkey_instance: () => ({ differ: ["version"] }),
  messaging_instance: () => ({ values: { version: "2.3" }, differ: ["version"] }),
  nginx_instance: () => ({ values: { php_enabled: true, php_version: "8.3" }, differ: ["version", "php_version"] }),
  apache_instance: () => ({ differ: ["version"] }),
  webserver_domain: () => ({ values: { domain_name: "WWW.Example.com" }, differ: ["domain_name"] }),
};

async function created(typeCase) {
  const subject = await begin(typeCase, { respell: true });
  const own = (await RESPELLABLE[typeCase.name]?.(subject.mock)) ?? {};
  const values = { ...subject.values, ...own.values };
  await subject.configure(values).apply();
  return { ...subject, differ: [], ...own, values, updates: { ...subject.updates, ...own.updates } };
}

forEveryTypeInCi("a create and its updates settle in other spellings", async (typeCase) => {
  const { tf, address, state, configure, values, updates, together = {} } = await created(typeCase);
  const written = { ...values };
  for (const [name, value] of Object.entries(updates)) {
    await tf.expectEmptyPlan();
    if (written[name] === value) continue;
    Object.assign(written, { [name]: value }, together[name]);
    expect((await configure(written).apply()).actions, name).toEqual({ [address]: "update" });
  }
  await tf.expectEmptyPlan();
  await tf.apply({ refreshOnly: true });
  const stored = pick(storedValues(typeCase, written), (name) => typeof written[name] === "string");
  expect(state()).toMatchObject(stored);
  await tf.destroy();
});

forEveryTypeInCi(
  "an import settles in other spellings, and its replacement sends what the user wrote",
  async (typeCase) => {
    const { tf, address, state, configure, values, differ } = await created(typeCase);
    const { attributes, identity } = tf.instances()[address];
    tf.forget(address);
    const { actions } = await tf.apply({ import: { [address]: typeCase.importId(attributes, identity) } });
    // An update may store what the API does not show. It would also bring back the user's spelling.
    expect(actions[address] ?? "update").toBe("update");
    for (const name of differ) expect(state()[name], name).not.toEqual(values[name]);
    await tf.expectEmptyPlan();
    if (differ.length === 0) return;

    await configure(values).apply({ replace: [address] });
    expect(state()).toMatchObject(pick(values, (name) => differ.includes(name) && name !== "records"));
    await tf.expectEmptyPlan();
  },
  ({ importId }) => importId,
);
