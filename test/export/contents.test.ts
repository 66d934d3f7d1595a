// What an export has and leaves out.
import { expect, test } from "vitest";
import { seedGateway } from "../services/appgw/set-up";
import { seedCluster } from "../services/kubernetes/seed";
import { inProcess, PUBLIC_KEY, ref, seedNetwork, UBUNTU } from "../support/in-process";
import { exporter } from "./in-process";

async function tenant(settings = {}) {
  const world = await inProcess(settings);
  return { ...world, ...exporter(world) };
}

test("IDs, names and addresses become references, and the platform's own objects data sources", async () => {
  const { mock, run } = await tenant({ pageSize: 2 });
  const { vpc, subnet, seedInstance } = await seedNetwork(mock);
  await mock.seed("sshKeys", { name: "ops", publicKey: PUBLIC_KEY });
  const web = await seedInstance({ name: "web", sshKeyIds: ["ops"] });
  await mock.seed("instances", { name: "bare" });
  await mock.seed("gateways", { vpcId: vpc.id });
  const { publicIpAddress } = await mock.seed("publicIps", { instanceId: web.id });
  const zoneId = (await mock.seed("dnsZones", { name: "example.com." })).id;
  await mock.seed("dnsRecords", { zoneId, name: "www", type: "A", records: [publicIpAddress, "192.0.2.1"] });
  const loadBalancerId = (await mock.seed("loadBalancers", { name: "lb", vpcId: vpc.id, subnetId: subnet.id })).id;
  const listenerId = (await mock.seed("lbListeners", { loadBalancerId, name: "http" })).id;
  const poolId = (await mock.seed("lbPools", { loadBalancerId, listenerId, name: "all" })).id;
  await mock.seed("lbMembers", { poolId, address: web.privateIps[0] });
  await mock.seed("lbMembers", { poolId, address: "192.168.7.7", crossVpc: true });

  const { block, text, status } = await run();
  expect(status).toBe(0);
  for (const line of [
    "image_id = data.frostmoln_image.ubuntu_24_04.id",
    "vpc_id = frostmoln_vpc.net.id",
    "subnet_id = frostmoln_subnet.net.id",
    "ssh_key_names = [frostmoln_ssh_key.ops.name]",
    "security_groups = [frostmoln_security_group.group_0.id]",
  ]) {
    expect(block("frostmoln_instance.web")).toContain(line);
  }
  expect(block("frostmoln_instance.bare")).toContain("[data.frostmoln_security_group.default.id]");
  expect(text).toContain('data "frostmoln_image" "ubuntu_24_04" {\n  name = "ubuntu-24.04"\n}');
  expect(block("frostmoln_dns_record.example_com_www_a")).toContain('["192.0.2.1", frostmoln_public_ip.web.address]');
  expect(block("frostmoln_lb_member.lb_all_web_80")).toContain("address = frostmoln_instance.web.private_ip");
  expect(block("frostmoln_lb_member.lb_all_192_168_7_7_80")).toMatch(/cross_vpc = true.*changes = \[cross_vpc\]/s);
  expect(block("frostmoln_public_ip_association.web")).toContain("depends_on = [frostmoln_gateway.net]");
  // The platform shows this link from both sides.
  expect(block("frostmoln_lb_pool.lb_all")).toContain("listener_id = frostmoln_lb_listener.lb_http.id");
  expect(block("frostmoln_lb_listener.lb_http")).not.toContain("default_pool_id");
});

test("an address that two objects have, or one in another VPC, stays as it is", async () => {
  const { mock, run } = await tenant();
  const [here, there] = [await seedNetwork(mock), await seedNetwork(mock)];
  const [shared] = (await here.seedInstance({ name: "a" })).privateIps;
  expect((await there.seedInstance({ name: "b" })).privateIps).toEqual([shared]);
  const [elsewhere] = (await there.seedInstance({ name: "c" })).privateIps;
  const zoneId = (await mock.seed("dnsZones", { name: "example.com." })).id;
  await mock.seed("dnsRecords", { zoneId, name: "www", type: "A", records: [shared, elsewhere] });
  await mock.seed("routes", { vpcId: here.vpc.id, destination: "192.168.0.0/24", nextHop: elsewhere });

  const { block, ofType } = await run();
  expect(block("frostmoln_dns_record.example_com_www_a")).toContain(`["${shared}", frostmoln_instance.c.private_ip]`);
  expect(block(`frostmoln_vpc_route.${ofType("frostmoln_vpc_route")}`)).toContain(`next_hop = "${elsewhere}"`);
});

test("a policy's document refers to the objects and the tenant that it names", async () => {
  const { mock, run } = await tenant();
  const { id } = await mock.seed("instances", { name: "web" });
  const targets = [`frn:compute:*:${mock.tenantId}:instances/${id}`];
  const document = { schemaVersion: "1", rules: [{ access: "allow", operations: ["compute:*"], targets }] };
  await mock.seed("iamPolicies", { name: "web", document });
  const { block, files } = await run();
  expect(block("frostmoln_iam_policy.web")).toContain(
    `"frn:compute:*:\${var.tenant_id}:instances/\${frostmoln_instance.web.id}"`,
  );
  expect(files["variables.tf"]).toContain(`= "${mock.tenantId}"`);
});

test("what the platform made for itself is named and left out, and the tenant's own beside it is not", async () => {
  const { mock, deploy, run } = await tenant();
  const { vpc, subnet, group, seedInstance } = await seedNetwork(mock);
  const place = { vpc_id: vpc.id, subnet_id: subnet.id };
  const { gateway_id, pool_id } = await seedGateway(mock);
  const backend_id = (await mock.seed("appgwBackends", { poolId: pool_id, port: 8080 })).id;
  const [standard] = await mock.control("GET", "/objects/securityGroups");
  const port = (number) => ({ direction: "ingress", protocol: "tcp", port_range_min: number, port_range_max: number });
  const launch_template_id = ref("frostmoln_launch_template.it.id");
  const size = { min_size: 0, max_size: 2, desired_capacity: 2 };
  await deploy({
    "frostmoln_nginx_instance.it": {
      name: "site",
      version: "1.31",
      flavor_id: "web.co1.small",
      storage_gb: 10,
      public: true,
      ...place,
    },
    "frostmoln_launch_template.it": { name: "app", flavor_id: "gp1.small", image_id: UBUNTU, vpc_id: vpc.id },
    "frostmoln_scale_group.it": { name: "app", launch_template_id, subnet_ids: [subnet.id], ...size },
    "frostmoln_appgw_backend_authorization.it": { gateway_id, pool_id, backend_id, security_group_id: group.id },
    "frostmoln_security_group_rule.same_port": {
      security_group_id: group.id,
      ...port(8080),
      remote_group_id: group.id,
    },
    "frostmoln_security_group_rule.ssh": { security_group_id: standard.id, ...port(22), remote_cidr: "0.0.0.0/0" },
    "frostmoln_security_group.closed": { name: "closed", delete_default_egress: true },
    "frostmoln_bucket.it": { name: "files" },
  });
  await seedInstance({ name: "app-admin" });
  await seedCluster(mock, { name: "k8s" });
  await mock.seed("volumes", { name: "own" });
  const claimed = await mock.seed("volumes", { name: "pvc" });
  await mock.patch("volumes", claimed.id, { stampedTags: { frostmoln_managed_by: "cluster" } });

  const { ofType, block, report, status } = await run();
  expect(status).toBe(0);
  expect(ofType("frostmoln_instance")).toEqual(["app_admin"]);
  expect(ofType("frostmoln_volume")).toEqual(["own"]);
  expect(ofType("frostmoln_security_group")).toEqual(["closed", "group_0", "group_1"]);
  expect(ofType("frostmoln_security_group_rule")).toEqual([
    "default_ingress_tcp_22",
    "group_0_ingress_tcp_8080_group_0",
  ]);
  for (const type of [
    "public_ip",
    "gateway",
    "bucket_cors_configuration",
    "kubernetes_node_pool",
    "tenant_default_tags",
  ]) {
    expect(ofType(`frostmoln_${type}`), type).toEqual([]);
  }
  expect(block("frostmoln_security_group.closed")).toContain("delete_default_egress = true");
  expect(block("frostmoln_security_group.group_0")).not.toContain("delete_default_egress");
  expect(report).toMatch(/frostmoln_instance "app-\d+", "app-\d+": the platform made it for the scale group "app"/);
  expect(report).toMatch(/frostmoln_public_ip "[\d.]+": the platform made it for the Nginx instance "site"/);
  expect(report).toMatch(/The API does not show:.*frostmoln_instance "app-admin": its user data/s);
});

test("a secret becomes a variable, though the API shows it", async () => {
  const { mock, deploy, run } = await tenant({ appgwHeaderValues: true });
  const { gateway_id, listener_id, pool_id } = await seedGateway(mock);
  const template = { flavor_id: "gp1.small", image_id: UBUNTU, vpc_id: (await mock.seed("vpcs")).id };
  const request_headers_set = { "X-Token": "hush-1", x_token: "hush-2" };
  await deploy({
    "frostmoln_secret.it": { name: "app/token", secret_value: "hush-3" },
    "frostmoln_launch_template.with": { name: "with", ...template, user_data: "#!/bin/sh\necho hush-4" },
    "frostmoln_launch_template.without": { name: "without", ...template },
    "frostmoln_appgw_route.it": { gateway_id, listener_id, backend_pool_id: pool_id, name: "api", request_headers_set },
  });
  const { text, report, files, block } = await run("--only", "secrets,fleets,appgw_route");
  expect(text + report).not.toContain("hush");
  expect(files["variables.tf"].match(/(?<=^variable ")\w+|sensitive/gm)).toEqual(
    [
      "appgw_route_seeded_api_x_token",
      "appgw_route_seeded_api_x_token_2",
      "launch_template_with_user_data",
      "secret_app_token_secret_value",
    ].flatMap((name) => [name, "sensitive"]),
  );
  expect(block("frostmoln_secret.app_token")).toContain("ignore_changes = [secret_value]");
  expect(block("frostmoln_launch_template.without")).not.toContain("user_data");
});

test("labels are identifiers, unique, and the same in whatever order the objects were made", async () => {
  const names = ["Web", "web", "web 2", "9 lives", "Åre", "日本", "x".repeat(200), "a.b", "a-b"];
  async function labelsFor(order) {
    const { mock, run } = await tenant();
    for (const name of order) await mock.seed("volumes", { name });
    return run("--only", "volume");
  }
  const first = await labelsFor(names);
  expect(first.ofType("frostmoln_volume")).toEqual([
    "a_b",
    "a_b_2",
    "are",
    "volume",
    "volume_9_lives",
    "web",
    "web_2",
    "web_3",
    "x".repeat(48),
  ]);
  expect(first.block("frostmoln_volume.web_2")).toContain('"web 2"');
  expect((await labelsFor(names.toReversed())).files["storage.tf"]).toBe(first.files["storage.tf"]);
});

test("--only and --tag pick objects with their children, and what they leave out stays a literal ID", async () => {
  const { mock, run } = await tenant();
  const { vpc, seedInstance } = await seedNetwork(mock);
  await seedInstance({ name: "web", tags: { team: "a=b", env: "live" } });
  await seedInstance({ name: "db", tags: { team: "a=b" } });
  for (const [name, team] of Object.entries({ "a.example.": "a=b", "b.example.": "b" })) {
    await mock.seed("dnsRecords", { zoneId: (await mock.seed("dnsZones", { name, tags: { team } })).id, name: "www" });
  }
  const record = "frostmoln_dns_record.a_example_www_a";

  const team = await run("--tag", "team=a=b");
  expect(team.addresses).toEqual([
    "frostmoln_instance.db",
    "frostmoln_instance.web",
    "frostmoln_dns_zone.a_example",
    record,
  ]);
  expect(team.block("frostmoln_instance.web")).toContain(`vpc_id = "${vpc.id}"`);
  expect((await run("--tag", "team=a=b", "--tag=env=live")).addresses).toEqual(["frostmoln_instance.web"]);
  expect((await run("--tag", "team=a=b", "--only", "frostmoln_dns_record")).addresses).toEqual([record]);

  await mock.forgetRequests();
  const dns = await run("--only", "DNS", "--only", "vpc");
  expect(Object.keys(dns.files)).toEqual(["dns.tf", "imports.tf", "network.tf", "versions.tf"]);
  expect((await mock.requests()).filter(({ path }) => !/\/(me|dns\/zones.*|vpcs)$/.test(path))).toEqual([]);
});

test("default tags are set after the objects that lack them, and a registry before its parts", async () => {
  const { mock, deploy, run } = await tenant();
  await seedNetwork(mock);
  const after = { depends_on: ["frostmoln_tenant_default_tags.it"] };
  await deploy({
    "frostmoln_tenant_default_tags.it": { tags: { owner: "ops" } },
    "frostmoln_container_registry.it": after,
    "frostmoln_container_registry_retention.it": {
      keep_last_tagged: 3,
      depends_on: ["frostmoln_container_registry.it"],
    },
  });
  const { block } = await run("--only", "tenant,registry,vpc,subnet");
  expect(block("frostmoln_tenant_default_tags.tenant")).toContain("depends_on = [frostmoln_subnet.net]");
  expect(block("frostmoln_container_registry_retention.tenant")).toContain("[frostmoln_container_registry.tenant]");
});

test("a stopped instance, an attached volume and a cluster's claimed volume are told from the others", async () => {
  const { mock, deploy, run } = await tenant();
  const attachment = {
    volume_id: (await mock.seed("volumes", { name: "data" })).id,
    instance_id: ref("frostmoln_instance.it.id"),
  };
  await mock.seed("volumes", { name: "spare" });
  const claimed = await mock.seed("volumes", { name: "claimed" });
  await seedCluster(mock, { name: "k8s" });
  const volumes = [{ volumeId: claimed.id }];
  await mock.fault({ path: "/persistent-volumes$", kind: "status", status: 200, body: { volumes } });
  await deploy({
    "frostmoln_instance.it": { name: "web", flavor_id: "gp1.small", image_id: UBUNTU, power_state: "stopped" },
    "frostmoln_volume_attachment.it": attachment,
  });
  const { block, ofType, status } = await run("--only", "compute,storage");
  expect(status).toBe(0);
  expect(block("frostmoln_instance.web")).toMatch(/power_state = "stopped".*ignore_changes = \[power_state\]/s);
  expect(ofType("frostmoln_volume")).toEqual(["data", "spare"]);
  expect(ofType("frostmoln_volume_attachment")).toEqual(["data_web"]);
});
