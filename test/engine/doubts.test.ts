import { expect, test } from "vitest";
import { FALSE_404 } from "../soak/mischief";
import { CASES } from "../suite/cases";
import { inProcess, ref } from "../support/in-process";

const WEB = "frostmoln_instance.web";
const [UBUNTU, DEBIAN] = ["1", "3"].map((last) => `11111111-0000-4000-8000-00000000000${last}`);
const instance = (values = {}) => ({ [WEB]: { name: "web", flavor_id: "gp1.small", image_id: UBUNTU, ...values } });
const PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBERERERERERERERERERERERERERERERERERERERERER test";
const LARGE = `#!/bin/sh\n# ${"x".repeat(70_000)}\n`;

async function placement(mock) {
  const vpc_id = (await mock.seed("vpcs")).id;
  const subnet_id = (await mock.seed("subnets", { vpcId: vpc_id, cidrBlock: "10.0.1.0/24" })).id;
  return { vpc_id, subnet_id, security_groups: [(await mock.seed("securityGroups")).id] };
}

test("a 202 that names no operation is followed through the object, for as long as the timeout allows", async () => {
  const { tf, mock, deploy } = await inProcess({ omitOperationIds: true, operationTime: 120_000 });
  const volume = (size_gb) => ({ "frostmoln_volume.it": { name: "it", size_gb } });
  expect((await deploy({ ...instance(), ...volume(1) })).warnings).toEqual([]);
  expect(tf.attributes(WEB).status).toBe("ACTIVE");
  expect((await deploy({ ...instance({ flavor_id: "gp1.medium" }), ...volume(2) })).warnings).toEqual([]);
  expect(await mock.objects("instances")).toMatchObject([{ flavorId: "gp1.medium" }]);
  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
});

test("an event ends a wait, however it spells the type", async () => {
  const { deploy } = await inProcess({ oddEventTypes: true, operationTime: 100_000 });
  expect((await deploy(instance())).elapsed).toBeLessThan(102_000);
});

test("groups that cannot be read draw a warning, since drift would be hidden", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(instance(await placement(mock)));
  await mock.fault({ method: "GET", path: "/security-groups$", kind: "status", status: 403 });
  expect((await tf.plan()).warnings).toEqual([expect.stringContaining("security groups cannot be read")]);
});

test("a create-only value that was cleared outside is drift, unless the object holds data", async () => {
  const { tf, mock, deploy } = await inProcess();
  const rule = { direction: "ingress", protocol: "tcp", remote_cidr: "0.0.0.0/0", description: "web" };
  await deploy({
    "frostmoln_security_group_rule.it": { security_group_id: (await mock.seed("securityGroups")).id, ...rule },
    "frostmoln_snapshot.it": { volume_id: (await mock.seed("volumes")).id, name: "it", description: "nightly" },
  });
  await mock.patch("securityGroupRules", tf.attributes("frostmoln_security_group_rule.it").id, { description: "" });
  await mock.patch("snapshots", tf.attributes("frostmoln_snapshot.it").id, { description: "" });
  const { actions, warnings } = await tf.plan();
  expect(actions).toEqual({ "frostmoln_security_group_rule.it": "replace" });
  expect(warnings).toEqual([expect.stringContaining('no longer shows description of snapshot "it"')]);
});

test("a type without a timeouts block never names one", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy({ "frostmoln_dns_zone.it": { name: "example.com.", email: "a@example.com" } });
  await mock.fault({ method: "DELETE", kind: "status", status: 204 });
  expect(await tf.fails("destroy")).toMatch(/Timed out after 20s\. The DNS zone was still there/);
});

test("an inferred limit only warns on a plain create, and where the old machine was made with as much", async () => {
  const { tf, deploy } = await inProcess({ userDataLimit: null });
  expect((await deploy(instance({ user_data: LARGE }))).text).toContain("this much in user_data");
  expect((await deploy(instance({ user_data: LARGE, image_id: DEBIAN }))).text).toContain("this much in user_data");
  await tf.apply({ replace: [WEB] });
  tf.configure(instance({ user_data: `${LARGE}${LARGE}` }));
  expect(await tf.fails("plan")).toContain("this much in user_data");
});

test.each([
  [{ image_id: "11111111-0000-4000-8000-00000000ffff" }, "There is no image"],
  [{ image_id: DEBIAN, flavor_id: "gp0.small" }, 'The flavor "gp0.small" is not on offer'],
  [{ zone: "falkenburg" }, 'Did you mean "falkenberg"?'],
  [{ subnet_id: "11111111-0000-4000-8000-00000000ffff" }, "There is no subnet"],
  [{ image_id: DEBIAN, security_groups: ["11111111-0000-4000-8000-00000000ffff"] }, "There is no security group"],
])("a replacement with %o fails at plan", async (change, cause) => {
  const { tf, mock, deploy } = await inProcess();
  const placed = await placement(mock);
  await deploy(instance(placed));
  tf.configure(instance({ ...placed, ...change }));
  expect(await tf.fails("plan")).toContain(cause);
});

test("a replacement that names a missing SSH key fails the plan, unless that plan makes the key", async () => {
  const { tf, deploy } = await inProcess();
  await deploy(instance());
  tf.configure(instance({ ssh_key_names: ["later"] }));
  expect(await tf.fails("plan")).toContain("There is no SSH key later");

  const KEY = "frostmoln_ssh_key.later";
  tf.configure({
    [KEY]: { name: "later", public_key: PUBLIC_KEY },
    ...instance({ ssh_key_names: [ref(`${KEY}.name`)] }),
  });
  const { actions, text } = await tf.plan();
  expect(actions).toEqual({ [KEY]: "create", [WEB]: "replace" });
  expect(text).not.toContain("There is no SSH key");
});

test("a catalogue that cannot be read does not block a replacement, and the plan says so", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(instance());
  await mock.fault({ path: "/flavors$", kind: "status", status: 403, times: "always" });
  tf.configure(instance({ image_id: DEBIAN }));
  expect((await tf.plan()).text).toContain("could not be checked before the old one is destroyed");
});

test("a volume's replacement with a tier that is not offered, or a subnet's outside its VPC, fails at plan", async () => {
  const { tf, mock, deploy } = await inProcess();
  const vpc_id = (await mock.seed("vpcs")).id;
  const both = (volume_type, cidr) => ({
    "frostmoln_volume.it": { name: "it", size_gb: 1, volume_type },
    "frostmoln_subnet.it": { name: "it", vpc_id, cidr },
  });
  await deploy(both("ssd", "10.0.1.0/24"));
  tf.configure(both("sdd", "192.168.0.0/24"));
  const text = await tf.fails("plan");
  expect(text).toContain('Did you mean "ssd"?');
  expect(text).toContain("192.168.0.0/24 is not within the VPC's range");
});

test("an update that the platform accepts and ignores is an error, and state keeps the old value", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(instance());
  await mock.fault({ method: "PATCH", kind: "status", status: 200, body: {} });
  tf.configure(instance({ name: "renamed" }));
  expect(await tf.fails("apply")).toContain("does not show the new name");
  expect(tf.attributes(WEB).name).toBe("web");
});

test("a lost create is adopted with the tenant's default tags, and only named if those cannot be read", async () => {
  const { tf, mock, deploy } = await inProcess({ tenantDefaultTags: { team: "a" } });
  const lost = { method: "POST", path: "/instances$", kind: "reset", afterEffect: true };
  await mock.fault(lost);
  await deploy(instance());
  await tf.destroy();
  await mock.fault(lost, { path: "/default-tags$", kind: "status", status: 403, times: "always" });
  const text = await tf.fails("apply");
  expect(text).toContain(`terraform import frostmoln_instance.NAME ${(await mock.objects("instances"))[0].id}`);
  expect(tf.instances()).toEqual({});
});

test("an instance has its DNS names, is found by name, and is listed with its place, groups and keys", async () => {
  const { tf, mock, deploy } = await inProcess();
  const placed = await placement(mock);
  await mock.seed("sshKeys", { name: "me", publicKey: PUBLIC_KEY });
  await deploy({
    ...instance({ name: "Web 1", ssh_key_names: ["me"], ...placed }),
    "data.frostmoln_instance.it": { name: ref(`${WEB}.name`) },
  });
  const { id, fqdn } = tf.attributes(WEB);
  expect(fqdn).toMatch(/^web-1\..*\.fm\.internal$/);
  expect(tf.attributes("data.frostmoln_instance.it")).toMatchObject({ id, hostname: "web-1", fqdn });
  expect(await tf.list("frostmoln_instance")).toMatchObject([{ attributes: { id, ssh_key_names: ["me"], ...placed } }]);
});

test("the volume data source has the vendor's names beside ours", async () => {
  const { tf, mock, deploy } = await inProcess();
  const machine = await mock.seed("instances");
  const { id } = await mock.seed("volumes", { name: "disk", size: 7, metadata: { a: "1" } });
  await mock.patch("volumes", id, { instanceId: machine.id });
  await deploy({ "data.frostmoln_volume.it": { name: "disk" } });
  expect(tf.attributes("data.frostmoln_volume.it")).toMatchObject({
    size: 7,
    size_gb: 7,
    availability_zone: "falkenberg",
    metadata: { a: "1" },
    attachments: [{ volume_id: id, instance_id: machine.id, device: "/dev/vdb" }],
  });
});

test("refreshing 500 unchanged instances takes a handful of requests", async () => {
  const { tf, mock, deploy } = await inProcess({ pageSize: 100 });
  await deploy(
    Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`${WEB}${at}`, instance({ name: `web-${at}` })[WEB]])),
  );
  await mock.forgetRequests();
  await tf.expectEmptyPlan();
  // Signing in, eight direct reads, and five pages.
  expect((await mock.requests()).length).toBeLessThanOrEqual(14);
});

test("a gateway's 404 and one false answer of the list do not end a delete", async () => {
  const { tf, mock, deploy } = await inProcess();
  const zone_id = (await mock.seed("dnsZones")).id;
  await deploy({ "frostmoln_dns_record.it": { zone_id, name: "www", type: "A", records: ["192.0.2.1"] } });
  await mock.fault({ method: "DELETE", kind: "html", status: 200 });
  await mock.when({ method: "DELETE" }, async () => {
    await mock.fault({ method: "GET", path: "/records/", kind: "routing404" });
    await mock.fault({ method: "GET", path: "/records$", ...FALSE_404 });
  });
  expect(await tf.fails("destroy")).toContain("is still there, and stays in state");
  expect(tf.attributes("frostmoln_dns_record.it")).toBeDefined();
});

test("a delete's false 404 and one list that is cut short do not end it", async () => {
  const { tf, mock, deploy } = await inProcess();
  const { values } = await CASES.appgw_backend.setUp(mock, {});
  await deploy({ "frostmoln_appgw_backend.it": values });
  await mock.fault({ method: "DELETE", ...FALSE_404 });
  await mock.when({ method: "DELETE" }, () =>
    mock.fault({ method: "GET", path: "/backends$", kind: "cutList", rows: 0 }),
  );
  await tf.destroy();
  expect(await mock.objects("appgwBackends")).toEqual([]);
});

test("a search that is cut short, and has only seen an older twin, keeps an entry for the next plan", async () => {
  const { tf, mock, sleep } = await inProcess({ operationTime: 0 });
  const twin = await mock.seed("vpcs", { name: "it" });
  await sleep(600_000);
  await mock.set({ listLag: 3000 });
  tf.configure({ "frostmoln_vpc.it": { name: "it", cidr: "10.0.0.0/16" } });
  await mock.fault(
    { method: "GET", path: "/vpcs$", kind: "status", status: 403, times: 2 },
    { method: "POST", path: "/vpcs$", kind: "reset", afterEffect: true },
  );
  expect(await tf.fails("apply")).toContain(`was cut short. It may be ${twin.id}, or one that is not listed yet`);
  await sleep(10_000);
  const made = (await mock.objects("vpcs")).find(({ id }) => id !== twin.id);
  expect((await tf.run("plan")).text).toContain(made.id);
});

test("one false 404 before a lost create does not make someone else's object ours", async () => {
  const { tf, mock } = await inProcess();
  await mock.seed("containerRegistries");
  await mock.seed("registryCaches", { upstream: "ghcr" });
  tf.configure({ "frostmoln_container_registry_cache.it": { upstream: "ghcr" } });
  const plan = await tf.plan();
  await mock.fault({ method: "GET", path: "/caches$", ...FALSE_404 }, { method: "POST", kind: "reset" });
  expect((await tf.run("apply", { plan })).ok).toBe(false);
  expect(tf.attributes("frostmoln_container_registry_cache.it")).toBeUndefined();
});

test("with no list from before, a twin from a moment ago does not end the search for a lost create", async () => {
  const { tf, mock, sleep } = await inProcess({ operationTime: 0, listLag: 1000 });
  await mock.seed("vpcs", { name: "it" });
  await sleep(1000);
  tf.configure({ "frostmoln_vpc.it": { name: "it", cidr: "10.0.0.0/16" } });
  await mock.fault(
    { method: "GET", path: "/vpcs$", kind: "status", status: 403 },
    { method: "POST", path: "/vpcs$", kind: "reset", afterEffect: true },
  );
  const text = await tf.fails("apply");
  expect((await mock.objects("vpcs")).map(({ id }) => text.includes(id))).toEqual([true, true]);
});

test("one list that is cut short does not drop the entry of an unanswered create", async () => {
  const { tf, mock, sleep } = await inProcess();
  const list = { method: "GET", path: "/backends$" };
  tf.configure({ "frostmoln_appgw_backend.it": (await CASES.appgw_backend.setUp(mock, {})).values });
  await mock.fault(
    { method: "POST", kind: "reset", afterEffect: true },
    { ...list, kind: "routing404", skip: 1, times: "always" },
  );
  expect(await tf.fails("apply")).toContain("the next plan looks again");
  await mock.heal();
  await sleep(600_000);
  await mock.fault({ ...list, kind: "cutList", rows: 0 });
  expect(await tf.fails("plan")).toContain((await mock.objects("appgwBackends"))[0].id);
});

test("one list that is cut short does not end the search for a lost create", async () => {
  const { tf, mock } = await inProcess();
  const list = { method: "GET", path: "/backends$" };
  tf.configure({ "frostmoln_appgw_backend.it": (await CASES.appgw_backend.setUp(mock, {})).values });
  await mock.fault({ method: "POST", kind: "reset", afterEffect: true });
  // The refusal ends the polling, and the look after it is the last.
  await mock.fault({ ...list, kind: "status", status: 403, skip: 1 }, { ...list, kind: "cutList", rows: 0, skip: 1 });
  expect((await tf.apply()).text).toContain("was found after its create went unanswered");
  expect((await mock.control("GET", "/faults")).map(({ fired }) => fired)).toEqual([1, 1, 1]);
});
