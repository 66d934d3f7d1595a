import { expect, test } from "vitest";
import { importsIn } from "../../suite/census";
import { ref } from "../../support/in-process";
import { withGateway } from "./world";

const IT = "frostmoln_appgw_backend_authorization.it";

async function withBackends() {
  const world = await withGateway();
  const { mock, pool_id, part } = world;
  const backend = async (address) => (await mock.seed("appgwBackends", { poolId: pool_id, address })).id;
  const security_group_id = (await mock.seed("securityGroups")).id;
  return {
    ...world,
    values: { pool_id, backend_id: await backend("10.0.1.21"), security_group_id },
    sibling: await backend("10.0.1.22"),
    authorize: (body = {}) => part("appgwAuthorizations", { securityGroupId: security_group_id, ...body }),
    open: async () => (await mock.objects("appgwAuthorizations")).map(({ id }) => id),
  };
}

test.each(["before", "just after"])("one that was made %s our look is never put into state", async (moment) => {
  const { tf, mock, parts, values, authorize, open } = await withBackends();
  if (moment === "before") await authorize();
  else mock.when({ method: "POST", path: "/authorize$" }, () => authorize());
  const text = await parts({ [IT]: values }).fails("apply");
  expect(text).toContain("adopt_existing = true");
  expect(tf.instances()).toEqual({});
  await tf.apply({ import: { [IT]: importsIn(text)[0] } });
  expect(await open()).toEqual([tf.attributes(IT).id]);
});

test("adopt_existing takes one over, and adds our tags to its own", async () => {
  const { tf, mock, parts, values, authorize } = await withBackends();
  const id = await authorize({ tags: { theirs: "1" } });
  parts({ [IT]: { ...values, adopt_existing: true, tags: { ours: "1" } } });
  await mock.fault({ method: "PATCH", kind: "status", status: 403 });
  await tf.fails("apply");
  expect(tf.instances()).toEqual({});
  await tf.apply();
  expect(tf.attributes(IT)).toMatchObject({ id, adopted: true, port_min: 8080, tags_all: { ours: "1", theirs: "1" } });
  await tf.expectEmptyPlan();
  expect((await tf.destroy()).text).toContain("Others may rely on");
});

test("a replacement under create_before_destroy leaves the path open", async () => {
  const { tf, parts, values, sibling, open } = await withBackends();
  const shared = { ...values, adopt_existing: true, lifecycle: { create_before_destroy: true } };
  await parts({ [IT]: shared }).apply();
  const before = await open();
  expect((await parts({ [IT]: { ...shared, backend_id: sibling } }).apply({ replace: [IT] })).text).toContain(
    "was not revoked",
  );
  expect(await open()).toEqual(before);
  await tf.expectEmptyPlan();
});

test("two backends with one group and port share an authorization in one apply", async () => {
  const { tf, parts, values, sibling, open } = await withBackends();
  const shared = { ...values, adopt_existing: true };
  await parts({ [IT]: shared, [`${IT}2`]: { ...shared, backend_id: sibling } }).apply();
  expect([tf.attributes(IT).id, tf.attributes(`${IT}2`).id]).toEqual([...(await open()), ...(await open())]);
  await tf.destroy();
  expect(await open()).toEqual([]);
});

test("after a lost request, one for another port is not taken for ours", async () => {
  const { tf, mock, parts, values, authorize } = await withBackends();
  mock.when({ method: "POST", path: "/authorize$" }, async () => {
    await authorize({ port: 5432 });
    await mock.fault({ method: "POST", path: "/authorize$", kind: "status", status: 503 });
  });
  await parts({ [IT]: values }).fails("apply");
  expect(tf.instances()).toEqual({});
});

test.each([false, true])(
  "it follows a replaced backend, with create_before_destroy = %s",
  async (create_before_destroy) => {
    const { tf, mock, parts, values, pool_id, open } = await withBackends();
    const BACKEND = "frostmoln_appgw_backend.it";
    const at = (address, port) =>
      parts({
        [BACKEND]: { pool_id, address, port, lifecycle: { create_before_destroy } },
        [IT]: { ...values, backend_id: ref(`${BACKEND}.id`) },
      });
    await at("10.0.1.30", 8080).apply();
    const before = await open();
    expect((await at("10.0.1.31", 8080).apply()).actions[IT]).toBe("update");
    expect(await open()).toEqual(before);
    expect(tf.attributes(IT).backend_id).toBe(tf.attributes(BACKEND).id);
    await tf.expectEmptyPlan();

    expect((await at("10.0.1.31", 9090).apply()).actions[IT]).toBe("replace");
    expect(await mock.objects("appgwAuthorizations")).toMatchObject([{ portMin: 9090 }]);
  },
);

test("it follows to a backend that exists only if that has its port, and revokes nothing on a doubt", async () => {
  const { tf, mock, parts, part, values, sibling, open } = await withBackends();
  await parts({ [IT]: values }).apply();
  const before = await open();
  expect((await parts({ [IT]: { ...values, backend_id: sibling } }).apply()).actions).toEqual({ [IT]: "update" });
  const poolId = await part("appgwBackendPools", { name: "other" });
  const { id } = await mock.seed("appgwBackends", { poolId, port: 9090 });
  parts({ [IT]: { ...values, pool_id: poolId, backend_id: id } });
  expect((await tf.plan()).actions).toEqual({ [IT]: "replace" });

  await mock.fault({ method: "GET", path: "/backends$", kind: "status", status: 403, times: 2 });
  expect(await tf.fails("apply")).toContain("the new backend has port 9090. Nothing was revoked");
  expect(await open()).toEqual(before);
});

test("a new backend on the old port does not make the plan of a move to another port inconsistent", async () => {
  const { tf, mock, parts, values, pool_id } = await withBackends();
  const BACKEND = "frostmoln_appgw_backend.it";
  const at = (port, more = {}) =>
    parts({
      [BACKEND]: { pool_id, address: "10.0.1.30", port },
      ...more,
      [IT]: { ...values, backend_id: ref(`${BACKEND}.id`), depends_on: Object.keys(more) },
    });
  await at(8080).apply();
  at(9090, { [`${BACKEND}2`]: { pool_id, address: "10.0.1.31", port: 8080 } });
  expect(await tf.fails("apply")).toContain("Nothing was revoked. Apply again");
  await tf.apply();
  expect(await mock.objects("appgwAuthorizations")).toMatchObject([{ portMin: 9090 }]);
});
