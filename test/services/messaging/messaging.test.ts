import { expect, test } from "vitest";
import { inProcess, ref } from "../../support/in-process";
import { editState, seedPlace } from "../../support/managed";

const [BROKER, VHOST, USER, PERMISSION] = ["instance", "vhost", "user", "permission"].map(
  (type) => `frostmoln_messaging_${type}.it`,
);

async function withNetwork(settings = {}) {
  const run = await inProcess(settings);
  const common = { name: "it", flavor_id: "mq.gp1.small", ...(await seedPlace(run.mock)) };
  return { ...run, broker: (values = {}) => ({ [BROKER]: { ...common, ...values } }) };
}

async function withBroker(settings = {}) {
  const run = await withNetwork({ operationTime: 5000, ...settings });
  const { id: instance_id } = await run.mock.seed("messagingInstances");
  const vhost = (name = "orders") => ({ [VHOST]: { instance_id, name } });
  const user = (values = {}) => ({ [USER]: { instance_id, name: "app", ...values } });
  const names = { instance_id, user: ref(`${USER}.name`), vhost: ref(`${VHOST}.name`) };
  const all = (read = "^$") => ({
    ...vhost(),
    ...user(),
    [PERMISSION]: { ...names, configure: "^$", write: "^$", read },
  });
  const password = async () => (await run.mock.object("messagingUsers", `${instance_id}/app`)).password;
  return { ...run, instance_id, vhost, user, all, password };
}

test("engine and type are one value, and state without them or the version replaces nothing", async () => {
  const { tf, deploy, broker } = await withNetwork();
  await deploy(broker({ engine: "lavinmq" }));
  await tf.configure(broker({ type: "lavinmq" })).expectEmptyPlan();
  expect(await tf.configure(broker({ type: "lavinmq", engine: "rabbitmq" })).fails("validate")).toContain("rabbitmq");
  editState(tf, BROKER, { type: null, engine: null, version: null, require_tls: null });
  const { actions } = await deploy(broker({ type: "lavinmq", version: "2.3", require_tls: true }), { refresh: false });
  expect(actions).toEqual({ [BROKER]: "update" });
});

test.each([true, false])("the plain ports are null where TLS is required (%s)", async (require_tls) => {
  const { tf, deploy, broker } = await withNetwork();
  await deploy({ ...broker({ require_tls }), [`data.${BROKER}`]: { id: ref(`${BROKER}.id`) } });
  const ports = require_tls ? { port: null, management_port: null } : { port: 5672, management_port: 15672 };
  for (const address of [BROKER, `data.${BROKER}`])
    expect(tf.attributes(address)).toMatchObject({ ...ports, amqps_port: 5671, type: "lavinmq", engine: "lavinmq" });
});

test("a name that cannot be a host name, or is taken, is refused at name", async () => {
  const { tf, deploy, broker } = await withNetwork();
  expect(await tf.configure(broker({ name: "åäö" })).fails("plan")).toContain("ASCII letter or digit");
  await deploy(broker({ persistence_mode: "none" }));
  await tf.configure(broker()).expectEmptyPlan();
  tf.configure(broker({ require_tls: false, allow_data_loss: true, lifecycle: { create_before_destroy: true } }));
  const { diagnostics, errors } = await tf.run("apply");
  expect(errors.join()).toContain("create_before_destroy needs a new name");
  expect(JSON.stringify(diagnostics.filter(({ detail }) => detail.includes("needs a new name")))).toContain('"name"');
});

test("the objects of one broker are written one at a time, in English, and no operation is polled", async () => {
  const { tf, mock, deploy, all, password, instance_id } = await withBroker({ messagingOverlap: "fail" });
  await deploy(all());
  expect(tf.attributes(USER).password).toBe(await password());
  const requests = await mock.requests();
  expect(requests.filter(({ path }) => path.includes("/operations"))).toEqual([]);
  expect(requests.find(({ path }) => path.endsWith("/vhosts/orders")).headers["accept-language"]).toBe("en");

  const lookups = {
    [VHOST]: { name: "orders" },
    [USER]: { name: "app" },
    [PERMISSION]: { user: "app", vhost: "orders" },
  };
  const entries = Object.entries(lookups).map(([address, key]) => [`data.${address}`, { instance_id, ...key }]);
  await deploy({ ...all(), ...Object.fromEntries(entries) });
  for (const address of Object.keys(lookups))
    expect(tf.attributes(address)).toMatchObject(tf.attributes(`data.${address}`));
  expect(tf.attributes(`data.${USER}`)).not.toHaveProperty("password");
  await tf.destroy();
});

test("a plan that renames a vhost says that its messages go", async () => {
  const { tf, deploy, vhost } = await withBroker();
  await deploy(vhost());
  expect(await tf.configure(vhost("other")).fails("plan")).toMatch(/name changes.*queues and messages/s);
});

test("an object whose create failed is replaced even if it is untainted", async () => {
  const { tf, mock, vhost } = await withBroker();
  await mock.fault({ kind: "failOperation" });
  expect(await tf.configure(vhost()).fails("apply")).toContain("BROKER_REFUSED");
  tf.untaint(VHOST);
  expect(await tf.apply()).toMatchObject({
    actions: { [VHOST]: "replace" },
    text: expect.stringContaining("status error"),
  });
  await tf.expectEmptyPlan();
});

test("a failed update or delete is an error at once, and its old reason does not fail the next", async () => {
  const { tf, mock, deploy, all, sleep } = await withBroker({ readLag: 2000 });
  await deploy(all());
  for (const command of ["apply", "destroy"]) {
    await sleep(5000);
    await mock.fault({ kind: "failOperation" });
    const { errors, elapsed } = await tf.configure(all(".*")).run(command);
    expect([errors.join(), elapsed < 60_000]).toEqual([expect.stringContaining("BROKER_REFUSED"), true]);
    if (command === "apply")
      expect(tf.attributes(PERMISSION)).toMatchObject({ read: "^$", failure_reason: "BROKER_REFUSED" });
    await sleep(5000);
    await tf[command]();
  }
  expect(await mock.objects("messagingUsers")).toEqual([]);
});

test("a permission of someone else's is not overwritten, and is named when it blocks a delete", async () => {
  const { tf, mock, deploy, all, vhost, user, instance_id } = await withBroker();
  await deploy({ ...vhost(), ...user() });
  await mock.seed("messagingPermissions", { userId: `${instance_id}/app`, name: "orders" });
  expect(await tf.configure(all()).fails("apply")).toContain(`.NAME ${instance_id}/app/orders`);
  expect(await tf.configure(user()).fails("apply")).toContain("user app on vhost orders");
});

test("a password that cannot be read is a warning, and keeps its value", async () => {
  const { tf, mock, deploy, user, password } = await withBroker();
  const unreadable = { path: "/credentials$", kind: "status", status: 403 };
  await mock.fault(unreadable);
  expect((await deploy(user())).text).toContain("cannot be read just now");
  expect(tf.attributes(USER).password).toBeNull();
  await tf.apply();
  await mock.fault(unreadable);
  expect((await tf.apply()).text).toContain("cannot be read just now");
  expect(tf.attributes(USER).password).toBe(await password());
});

test("the ephemeral user gives the password, host and ports, and state has none of them", async () => {
  const { tf, deploy, user, password, instance_id } = await withBroker();
  const address = `ephemeral.${USER}`;
  const first = await deploy({ ...user({ store_password: false }), [address]: { id: ref(`${USER}.id`) } });
  const expected = {
    password: await password(),
    host: expect.stringContaining(".mq."),
    amqp_port: null,
    amqps_port: 5671,
  };
  expect(first.ephemeral[address]).toMatchObject(expected);
  const second = await deploy({ ...user({ store_password: false }), [address]: { instance_id, name: "app" } });
  expect(second.ephemeral[address]).toMatchObject(expected);
  expect(JSON.stringify(tf.instances())).not.toContain(expected.password);
  await deploy(user());
  expect(tf.attributes(USER).password).toBe(expected.password);
  await deploy(user({ store_password: false }));
  expect(tf.attributes(USER).password).toBeNull();
  expect(await tf.configure({ [address]: { instance_id, name: "nobody" } }).fails("plan")).toContain("not found");
  expect(await tf.configure({ [address]: { name: "app" } }).fails("validate")).toContain("both instance_id and name");
});

test("bad names and patterns are refused by validation", async () => {
  const { tf, all, vhost, user } = await withBroker();
  for (const [configuration, message] of [
    [vhost("/"), "1 to 64 letters"],
    [user({ name: "guest" }), "reserves this name"],
    [all(""), 'use "^$"'],
    [all("-x"), 'must not start with "-"'],
    [all("å".repeat(128)), "255 bytes"],
  ])
    expect(await tf.configure(configuration).fails("validate")).toContain(message);
});
