import { expect, onTestFinished, test } from "vitest";
import { startMock } from "../../../src/mock/server";
import { cloud, instance, PUBLIC_KEY, resource, seedNetwork, tagsOn, timeouts, WEB } from "../../support/cloud";
import { mockControl } from "../../support/mock-control";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

const READ = { method: "GET", path: "/instances/ins_" };

test("429, 5xx and resets on safe requests are retried, and a create after a 429", async () => {
  const { tf, mock, deploy } = await cloud();
  await mock.fault(
    { path: "/me$", kind: "reset" },
    { method: "POST", kind: "rateLimit", shape: "service", retryAfter: null },
    { path: "/operations/", kind: "routing404" },
    { path: "/operations/", kind: "html", status: 200 },
    { ...READ, kind: "html", status: 503 },
    { method: "PATCH", kind: "reset", afterEffect: true },
    { path: "/resize$", kind: "reset", afterEffect: true },
    { method: "DELETE", kind: "status", afterEffect: true },
  );
  await deploy(instance());
  await mock.set({ operationTime: 600 });
  await deploy(instance({ name: "renamed", flavor_id: "gp1.medium" }));
  expect(await mock.objects("instances")).toMatchObject([{ name: "renamed", flavorId: "gp1.medium" }]);
  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
  expect((await mock.control("GET", "/faults")).every(({ fired }) => fired === 1)).toBe(true);
});

test.each(["gateway", "service", "header"])("the hint of a %s 429 holds back every request", async (shape) => {
  const { tf, mock } = await cloud({ operationTime: 300, eventStream: "refuse" });
  await mock.fault({ path: "/operations/", kind: "rateLimit", shape, retryAfter: 2, skip: 3 });
  tf.configure(instance({ count: 3 }));
  await tf.apply();
  const requests = (await mock.requests()).filter(({ path }) => !path.endsWith("/events"));
  const limited = requests.find(({ status }) => status === 429);
  // Each of the other two waits may have had one look, and its read, on the way already.
  const early = requests.filter(({ time }) => time > limited.time && time < limited.time + 2000);
  expect(early.length).toBeLessThanOrEqual(2);
  expect(early.map(({ path }) => path)).not.toContain(limited.path);
});

test("a 429 that names a quota is not retried", async () => {
  const { tf, mock } = await cloud();
  await mock.fault({ method: "POST", kind: "rateLimit", shape: "service", cap: "instances", times: "always" });
  tf.configure(instance());
  expect(await tf.fails("apply")).toContain("rate_limited");
  expect(await mock.writes()).toHaveLength(1);
});

test("no answer but the service's own 404 takes a machine out of state", async () => {
  const { tf, mock, deploy } = await cloud();
  const elsewhere = await startMock();
  onTestFinished(() => elsewhere.close());
  await deploy(instance());
  const before = tf.attributes(WEB);
  for (const [fault, message] of [
    [{ kind: "routing404" }, "This 404 is from a gateway or proxy"],
    [{ kind: "routing404", code: "NOT_FOUND" }, "This 404 is from a gateway or proxy"],
    [{ kind: "html", status: 404 }, "HTTP 404 with an HTML page"],
    [{ kind: "html", status: 200 }, "HTTP 200 with an HTML page"],
    [{ kind: "status", status: 200, body: {} }, "field id is missing"],
    [{ kind: "oversized" }, "larger than the limit of 32 MiB"],
    [{ kind: "oddDetails", details: [1] }, "VALIDATION_ERROR"],
    [{ kind: "redirect", url: `${elsewhere.endpoint}/v1/me` }, "credentials go to the configured endpoint only"],
  ]) {
    await mock.fault({ ...READ, ...fault });
    expect(await tf.fails("apply")).toContain(message);
  }
  await mock.fault({ method: "DELETE", kind: "routing404" });
  expect(await tf.fails("destroy")).toContain("PATH_NOT_ROUTED");
  await mock.fault({ method: "DELETE", kind: "failOperation", error: "it is locked" });
  expect(await tf.fails("destroy")).toContain("it is locked");
  expect(tf.attributes(WEB)).toEqual(before);
  expect(await mockControl(elsewhere.controlUrl).requests()).toEqual([]);
});

test("a write that is answered with a success, and has no effect, changes nothing in state", async () => {
  const { tf, mock, deploy } = await cloud();
  const vpc = (name) => resource("frostmoln_vpc.it", { name, cidr: "10.0.0.0/16" }, timeouts("300ms"));
  await deploy(vpc("old"));
  await mock.fault(
    { method: "PUT", kind: "html", status: 200 },
    { method: "DELETE", kind: "html", status: 200 },
    { method: "DELETE", kind: "status", status: 200, body: {} },
  );
  tf.configure(vpc("new"));
  expect(await tf.fails("apply")).toContain("HTTP 200 with an HTML page");
  expect(await tf.fails("destroy")).toContain("HTTP 200 with an HTML page");
  expect(await tf.fails("destroy")).toContain("does not show its effect");
  expect(tf.attributes("frostmoln_vpc.it").name).toBe("old");
});

test("a page marker that loops is an error", async () => {
  const { tf, mock } = await cloud({ pageSize: 2 });
  await mock.fault({ path: "/flavors$", kind: "loopMarker", times: "always" });
  tf.configure('data "frostmoln_flavors" "all" {}');
  expect(await tf.fails("plan")).toContain("its page marker loops");
});

test("when the second step of an update fails, state has the first, and the next apply does only the rest", async () => {
  const { tf, mock, deploy } = await cloud();
  const { placement, other } = await seedNetwork(mock);
  await deploy(instance({ ...placement, tags: { old: "1" } }));
  const { id } = tf.attributes(WEB);
  const wanted = { name: "renamed", flavor_id: "gp1.medium", security_groups: [other.id], tags: { new: "1" } };
  tf.configure(instance({ ...placement, ...wanted }));
  await mock.fault({ method: "PUT", kind: "failOperation" });
  await tf.fails("apply");
  expect(tf.attributes(WEB)).toMatchObject({
    ...placement,
    name: "web",
    flavor_id: "gp1.medium",
    flavor_name: "gp1.medium",
  });

  await mock.forgetRequests();
  await tf.apply("-refresh=false");
  expect(await mock.writes()).toEqual([`PUT /instances/${id}/security-groups`, `PATCH /instances/${id}`]);
  expect(tagsOn(await mock.object("instances", id))).toEqual({ new: "1" });
});

test("a refusal names the argument, and shows no secret and no control character", async () => {
  const { tf, mock } = await cloud();
  tf.configure(instance({ flavor_id: "gp9.huge" }));
  expect(await tf.fails("apply")).toMatch(
    /Cannot create instance "web".* flavor_id = "gp9.huge".* frostmoln_flavor checks/,
  );

  const user_data_wo = "#!/bin/sh\nexport TOKEN=swordfish-token\n";
  const message = `\x1b[2J\x07bad \ud83d: ${JSON.stringify(user_data_wo)}, ${user_data_wo.slice(10, 34)}…, pw-1, ${mock.apiKey}`;
  await mock.fault(
    {
      method: "POST",
      kind: "status",
      status: 400,
      body: { code: "BAD", message, details: { field: "consolePassword" } },
    },
    { method: "POST", kind: "failOperation", error: message, skip: 1 },
  );
  tf.configure(instance({ count: 2, user_data_wo, user_data_wo_version: "1", console_password: "pw-1" }));
  tf.env.TF_LOG_PROVIDER = "trace";
  const text = await tf.fails("apply");
  expect(text).toContain("The argument at fault is console_password");
  expect(text).toContain("[redacted]");
  for (const hidden of ["swordfish", "pw-1", mock.apiKey, "\x1b", "\x07"]) expect(text).not.toContain(hidden);
});

test("names and IDs stay one segment of a path", async () => {
  const { tf, mock, deploy } = await cloud();
  const name = "a b/../c?d#e%41å";
  await deploy(resource("frostmoln_ssh_key.it", { name, public_key: PUBLIC_KEY }));
  expect((await mock.objects("sshKeys"))[0].name).toBe(name);
  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
  tf.configure(instance());
  expect(await tf.fails("import", WEB, "..")).toContain("Invalid import ID");
  expect(await tf.fails("import", WEB, "../vpcs")).toContain("is not an ID");
});

test.each([{ directReplies: true }, { eventStream: "refuse" }, { eventStream: "drop" }])(
  "creates, updates and deletes work against a platform with %o",
  async (settings) => {
    const { tf, mock, deploy } = await cloud({ operationTime: 100, ...settings });
    const attached = resource("frostmoln_volume_attachment.it", {
      volume_id: { expression: "frostmoln_volume.it.id" },
      instance_id: { expression: `${WEB}.id` },
    });
    await deploy(instance(), resource("frostmoln_volume.it", { name: "it", size_gb: 1 }), attached);
    expect(await mock.objects("volumes")).toMatchObject([{ status: "in-use" }]);
    await tf.destroy();
    expect(await mock.everything()).toEqual([]);
  },
);
