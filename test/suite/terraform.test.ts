// The in-process Terraform itself.
import { expect, test } from "vitest";
import { inProcess, ref, UBUNTU, UNKNOWN } from "../support/in-process";
import { withToyProvider } from "./toy-provider";

const TOY = { "toy.a": { name: "a" } };
const pair = (name, lifecycle = {}) => ({
  "toy.base": { name, lifecycle },
  "toy.top": { name: "top", size: ref("toy.base.id") },
});

test.each([
  ["invalid plan: toy.a.name", { plan: (values) => ({ ...values, name: "A" }) }],
  ["invalid plan: toy.a.size", { plan: (values) => ({ ...values, size: "" }) }],
  ["invalid plan: toy.a.secret is write-only", { plan: (values) => ({ ...values, secret: "x" }) }],
  ["inconsistent final plan: toy.a.id", { plan: (values, count) => ({ ...values, id: `id${count}` }) }],
  ["inconsistent result after apply: toy.a.size", { apply: (values) => ({ ...values, size: "" }) }],
  ["inconsistent result after apply: toy.a was", { apply: () => null }],
  ["still holds an unknown", { apply: (values) => ({ ...values, id: UNKNOWN }) }],
  ["lacks the attribute size", { apply: ({ size: _, ...values }) => values }],
])("it catches a provider's bug: %s", async (message, bug) => {
  const { tf } = await withToyProvider(bug);
  await expect(tf.configure(TOY).run("apply")).rejects.toThrow(message);
});

test("a replacement deletes first, and its delete gets the private data of its second plan", async () => {
  const { tf, applied } = await withToyProvider();
  await tf.configure(pair("old")).apply();
  expect(applied()).toEqual(["create old p", "create top p"]);
  expect((await tf.configure(pair("new")).apply()).actions).toEqual({ "toy.base": "replace", "toy.top": "update" });
  expect(applied()).toEqual(["delete old App", "create new p", "update top Ap"]);
  tf.taint("toy.top");
  await tf.apply();
  expect(applied()).toEqual(["delete top p", "create top p"]);
  await tf.destroy();
  expect(applied()).toEqual(["delete top Ap", "delete new Ap"]);
});

test("create_before_destroy deletes last, and an object that cannot be deleted stays deposed", async () => {
  let refuses = true;
  const { tf, applied } = await withToyProvider({
    apply(values) {
      if (!values && refuses) throw new Error("in use");
      return values;
    },
  });
  await tf.configure(pair("old", { create_before_destroy: true })).apply();
  applied();
  expect(await tf.fails("apply", { replace: ["toy.base"] })).toContain("in use");
  expect(applied()).toEqual(["create old p", "update top Ap", "delete old App"]);
  expect([tf.attributes("toy.base").id, tf.attributes("toy.base 1").id]).toEqual(["id3", "id1"]);
  refuses = false;
  expect((await tf.apply()).actions).toEqual({ "toy.base 1": "delete" });
  expect(Object.keys(tf.instances())).toEqual(["toy.base", "toy.top"]);
});

test("a failed create is tainted, and what stands on it is not begun", async () => {
  const { tf } = await withToyProvider({ apply: () => expect.fail("broken") });
  await tf.configure(pair("a")).fails("apply");
  expect(tf.instances()).toEqual({ "toy.base": expect.objectContaining({ status: "tainted" }) });
});

test("ten calls run at once, an interrupt keeps their results, and a kill loses them", async () => {
  const { tf, sleep } = await withToyProvider();
  tf.configure(Object.fromEntries(Array.from({ length: 25 }, (_, index) => [`toy.n${index}`, { name: "n" }])));
  for (const stop of [tf.interrupt, tf.kill]) {
    const applying = tf.run("apply");
    await sleep(1000);
    stop();
    expect((await applying).ok).toBe(false);
    expect(Object.keys(tf.instances())).toHaveLength(10);
  }
  expect((await tf.apply()).elapsed).toBe(120_000);
});

test("a saved plan applies what it saw, and only on the state that it saw", async () => {
  const { tf } = await withToyProvider();
  const plan = await tf.configure(TOY).plan();
  await tf.configure({}).apply({ plan });
  expect(tf.attributes("toy.a").name).toBe("a");
  await expect(tf.apply({ plan })).rejects.toThrow("stale");
});

test("an ephemeral value is opened in each phase, and reaches a write-only argument but not the state", async () => {
  const { tf, applied } = await withToyProvider();
  await tf
    .configure({ "ephemeral.toy.t": { name: "t" }, "toy.a": { name: "a", secret: ref("ephemeral.toy.t.id") } })
    .apply();
  expect(applied()).toEqual(["open", "close", "open", "create a p token-3", "close"]);
  expect(JSON.stringify(tf.instances())).not.toContain("token");
});

test("with the real provider, a data source waits for what it refers to, and half an hour passes at once", async () => {
  const { tf, mock, deploy } = await inProcess({ operationTime: 1_800_000 });
  const { actions, elapsed } = await deploy({
    "frostmoln_instance.web": { name: "web", flavor_id: "gp1.small", image_id: UBUNTU, timeouts: { create: "1h" } },
    "data.frostmoln_instance.web": { id: ref("frostmoln_instance.web.id") },
  });
  expect(actions).toEqual({ "frostmoln_instance.web": "create", "data.frostmoln_instance.web": "read" });
  expect(elapsed).toBeGreaterThanOrEqual(1_800_000);
  // Only the event stream can have told it so soon.
  expect(elapsed).toBeLessThan(1_801_000);
  const { id, status } = tf.attributes("data.frostmoln_instance.web");
  expect(status).toBe("ACTIVE");

  await mock.set({ operationTime: 100 });
  await tf.invoke("frostmoln_instance_power", { instance_id: id, operation: "stop" });
  expect((await mock.object("instances", id)).status).toBe("SHUTOFF");
});
