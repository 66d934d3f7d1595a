import { expect, test } from "vitest";
import { MEMBER, withStack } from "./stack";

/** Two members that drain for a minute. `shrink` configures the stack without them. */
async function withMembers() {
  const world = await withStack();
  const { tf, mock, deploy, stack } = world;
  const blocks = stack({ [MEMBER]: { name: "first", drain: "1m" } });
  await deploy({ ...blocks, [`${MEMBER}2`]: { ...blocks[MEMBER], name: "second", address: "10.0.1.51" } });
  await mock.forgetRequests();
  return { ...world, shrink: () => tf.configure(stack({ [MEMBER]: null })) };
}

test("members get the weight 0 and wait side by side before they are deleted", async () => {
  const { mock, shrink } = await withMembers();
  const { elapsed } = await shrink().apply();
  const writes = (await mock.requests()).filter(({ method }) => method !== "GET");
  expect(writes.map(({ method }) => method)).toEqual(["PUT", "PUT", "DELETE", "DELETE"]);
  expect(writes.slice(0, 2).map(({ body }) => body)).toEqual(
    expect.arrayContaining(["first", "second"].map((name) => ({ name, weight: 0 }))),
  );
  expect(writes[2].time - writes[0].time).toBeGreaterThanOrEqual(60_000);
  expect(elapsed).toBeLessThan(100_000);
});

test("a member that cannot be drained is not deleted, and one that is gone is not waited for", async () => {
  const { tf, mock, shrink } = await withMembers();
  await mock.fault({ method: "PUT", kind: "status", status: 403, times: 2 });
  expect(await shrink().fails("apply")).toContain('Cannot drain pool member "10.0.1.50"');
  const members = await mock.objects("lbMembers");
  expect(members).toHaveLength(2);
  for (const { id } of members) await mock.remove("lbMembers", id);
  expect((await tf.apply({ refresh: false })).elapsed).toBeLessThan(60_000);
});

test("Ctrl-C ends the wait, and the next apply waits again", async () => {
  const { tf, mock, shrink } = await withMembers();
  mock.when({ method: "PUT" }, () => void setTimeout(() => tf.interrupt(), 30_000));
  expect(await shrink().fails("apply")).toContain("stays in state with the weight 0");
  expect(await mock.objects("lbMembers")).toMatchObject([{ weight: 0 }, { weight: 0 }]);
  expect((await tf.apply()).elapsed).toBeGreaterThanOrEqual(60_000);
  expect(await mock.objects("lbMembers")).toEqual([]);
});

test("drain must be a duration", async () => {
  const { tf, stack } = await withStack();
  expect(await tf.configure(stack({ [MEMBER]: { drain: "30" } })).fails("validate")).toContain("is not a duration");
});
