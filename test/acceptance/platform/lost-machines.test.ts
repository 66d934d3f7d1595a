// Ways in which a machine could be lost, doubled, taken from its owner or replaced in vain, through real Terraform.
import { expect, test, vi } from "vitest";
import {
  cloud,
  DEBIAN,
  expression,
  instance,
  PUBLIC_KEY,
  providerBlock,
  resource,
  seedNetwork,
  timeouts,
  WEB,
} from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

const CREATE = { method: "POST", path: "/instances$" };
const FLAT_404 = { kind: "status", status: 404, body: { code: "NOT_FOUND", message: "not found" } };
const idsOf = async (mock, kind) => (await mock.objects(kind)).map(({ id }) => id).sort();
const sent = async (mock, method, path) =>
  (await mock.requests()).filter((request) => request.method === method && request.path.endsWith(path));

test("after SIGKILL, the next apply names each machine that was left behind, and none of its own", async () => {
  const { tf, mock } = await cloud();
  await mock.fault({ ...CREATE, kind: "holdOperation", times: 3 });
  tf.configure(instance({ count: 3, name: expression('"web-${count.index}"') }));
  const killed = tf.start("apply", "-auto-approve", "-lock=false");
  await vi.waitUntil(async () => (await mock.objects("instances")).length === 3, 60_000);
  process.kill(-killed.child.pid, "SIGKILL");
  await killed.done;
  await mock.settle();
  const left = await idsOf(mock, "instances");

  const { text } = await tf.apply("-lock=false");
  const named = [...text.matchAll(/Warning: An older instance has the same arguments: (\S+)/g)].map(([, id]) => id);
  expect(named.sort()).toEqual(left);
  expect(text).toContain("create_before_destroy");
});

test("one false 404 takes nothing out of state, and a real deletion is still noticed", async () => {
  const { tf, mock, deploy } = await cloud();
  await deploy(instance());
  const { id } = tf.attributes(WEB);
  await mock.fault({ method: "GET", path: "/instances/ins_", ...FLAT_404 });
  expect((await tf.apply()).text).toContain("0 added, 0 changed, 0 destroyed");
  expect(await idsOf(mock, "instances")).toEqual([id]);
  await mock.remove("instances", id);
  expect((await tf.plan()).actions).toEqual({ [WEB]: "create" });
});

test("many lost creates share their lists", async () => {
  const { tf, mock, deploy } = await cloud({ operationTime: 200, pageSize: 100 });
  await mock.seed("instances", { count: 990 });
  await mock.fault({ ...CREATE, kind: "reset", afterEffect: true, times: 10 });
  await deploy(instance({ count: 10, name: expression('"web-${count.index}"') }));
  expect(Object.keys(tf.instances())).toHaveLength(10);
  // One list before the creates, and far fewer than one each after them.
  const lists = (await sent(mock, "GET", "/instances")).filter(({ query }) => !query.marker);
  expect(lists.length).toBeLessThanOrEqual(6);
});

test("a namesake with another tag value is not adopted", async () => {
  const { tf, mock } = await cloud();
  await mock.fault({ ...CREATE, kind: "status", status: 503 });
  tf.configure(instance({ tags: { env: "staging" } }, timeouts("3s")));
  const applying = tf.fails("apply");
  await vi.waitUntil(async () => (await sent(mock, "POST", "/instances")).length > 0, 60_000);
  const theirs = await mock.seed("instances", { name: "web", flavorId: "gp1.small", tags: { env: "production" } });
  expect(await applying).toContain(`${theirs.id} differs in tags`);
  expect(tf.instances()).toEqual({});
});

const subnet = (name, vpc_id, extra = "") =>
  resource(`frostmoln_subnet.${name}`, { name: "net", cidr: "10.0.1.0/24", vpc_id }, extra);
const NO_LIST = { method: "GET", path: "/subnets$", kind: "status", status: 403, times: "always" };

test("two resources never hold one subnet", async () => {
  const { tf, mock } = await cloud();
  const { id } = await mock.seed("vpcs");
  tf.configure(subnet("first", id) + subnet("second", id, "depends_on = [frostmoln_subnet.first]"));
  const text = await tf.fails("apply");
  expect(text).toContain(`terraform import frostmoln_subnet.NAME ${tf.attributes("frostmoln_subnet.first").id}`);
  expect(Object.keys(tf.instances())).toEqual(["frostmoln_subnet.first"]);
});

test("an older subnet is not adopted when the list cannot be read", async () => {
  const { tf, mock } = await cloud();
  const older = await seedNetwork(mock);
  await mock.fault(NO_LIST);
  tf.configure(subnet("it", older.vpc.id) + subnet("new", (await mock.seed("vpcs")).id));
  expect(await tf.fails("apply")).toContain(`terraform import frostmoln_subnet.NAME ${older.subnet.id}`);
  expect(Object.keys(tf.instances())).toEqual(["frostmoln_subnet.new"]);
  await tf.destroy();
  expect(await idsOf(mock, "subnets")).toEqual([older.subnet.id]);
});

test("replacing an unfinished create never deletes the older subnet that it resolved to", async () => {
  const { tf, mock } = await cloud();
  const older = await seedNetwork(mock);
  await mock.fault(NO_LIST, { method: "POST", path: "/subnets$", kind: "holdOperation" });
  tf.configure(subnet("it", older.vpc.id, 'timeouts {\ncreate = "1s"\n}'));
  await tf.fails("apply");
  expect(tf.attributes("frostmoln_subnet.it").id).toMatch(/^operation:/);
  await mock.heal();
  await mock.settle();
  expect(await tf.fails("apply", "-refresh=false")).toContain(
    `terraform import frostmoln_subnet.NAME ${older.subnet.id}`,
  );
  expect(await idsOf(mock, "subnets")).toEqual([older.subnet.id]);
});

test("a replacement that the platform would refuse fails at plan, also under -replace", async () => {
  const { tf, mock, deploy } = await cloud();
  await deploy(instance());
  const user_data = `#!/bin/sh\n# ${"x".repeat(70_000)}\n`;
  const tags = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`k${index}`, "v"]));
  tf.configure(instance({ user_data, tags, flavor_id: "gp1.smal" }));
  const text = await tf.fails("apply");
  for (const said of [
    "this much in user_data",
    "this much in tags",
    'Did you mean "gp1.small"?',
    "strict_replacement",
  ]) {
    expect(text).toContain(said);
  }
  tf.configure(instance({ tags }));
  expect(await tf.fails("apply", `-replace=${WEB}`)).toContain("this much in tags");
  expect(await mock.writes()).toEqual(["POST /instances"]);

  tf.configure(providerBlock("strict_replacement = false") + instance({ user_data }));
  expect((await tf.plan()).warnings).toContainEqual(expect.stringContaining("this much in user_data"));
});

test("a gateway is gone when its delete succeeds, its read gets a gateway's 404 and its list is empty", async () => {
  const { tf, mock, deploy } = await cloud();
  const vpc_id = (await mock.seed("vpcs")).id;
  const key = resource("frostmoln_ssh_key.it", { name: "it", public_key: PUBLIC_KEY });
  await deploy(
    resource("frostmoln_gateway.it", { vpc_id, mode: "public_ip", acknowledge_connectivity_loss: true }),
    key,
  );
  await mock.fault({ method: "GET", path: "/gateways/", kind: "routing404", code: "NOT_FOUND", times: "always" });
  await tf.destroy("-refresh=false");
  expect(await mock.objects("gateways")).toEqual([]);
});

const attached = (extra = "") =>
  resource("frostmoln_volume.it", { name: "it", size_gb: 1 }) +
  resource(
    "frostmoln_volume_attachment.it",
    { volume_id: expression("frostmoln_volume.it.id"), instance_id: expression(`${WEB}.id`) },
    extra,
  );

test("an attachment waits for reads that lag, and says how to get a volume off the instance that holds it", async () => {
  const { tf, mock, deploy } = await cloud();
  const createFirst = "lifecycle {\ncreate_before_destroy = true\n}";
  await mock.fault({ method: "GET", path: "/volumes/vol_", kind: "staleRead", after: "/attach$", times: 3 });
  await deploy(instance(), attached(createFirst));
  expect(await mock.control("GET", "/faults")).toMatchObject([{ fired: 3 }]);
  const { id } = tf.attributes(WEB);

  tf.configure(instance({ image_id: DEBIAN }) + attached(createFirst));
  const text = await tf.fails("apply");
  expect(text).toMatch(
    new RegExp(`attached to the instance ${id}.*create_before_destroy.*Detach the volume outside Terraform`),
  );
  expect((await mock.objects("volumes"))[0].attachments).toMatchObject([{ instanceId: id }]);

  const volume = `${mock.endpoint}/v1/tenants/${mock.tenantId}/volumes/${tf.attributes("frostmoln_volume.it").id}`;
  const headers = { "x-api-key": mock.apiKey, "content-type": "application/json" };
  expect((await fetch(`${volume}/detach`, { method: "POST", headers, body: "{}" })).ok).toBe(true);
  await mock.settle();
  await tf.apply();
  expect(await idsOf(mock, "instances")).toEqual([tf.attributes(WEB).id]);
  expect((await mock.objects("volumes"))[0].attachments).toMatchObject([{ instanceId: tf.attributes(WEB).id }]);
});

test("a list that is cut short shows no absence, and a name is sent as a filter where the API has one", async () => {
  const { tf, mock } = await cloud();
  await mock.seed("vpcs", { name: "net", count: 60 });
  await mock.seed("volumes", { name: "disk" });
  await mock.fault({ method: "GET", path: "/vpcs$", kind: "cutList", rows: 1, times: "always" });
  tf.configure('data "frostmoln_vpc" "it" {\nname = "net-59"\n}\ndata "frostmoln_volume" "it" {\nname = "disk"\n}');
  expect(await tf.fails("plan")).toContain("is incomplete: it has 1 of 60 objects");
  expect(await sent(mock, "GET", "/volumes")).toMatchObject([{ query: { name: "disk" } }]);
});
