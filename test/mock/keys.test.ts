import { expect, test } from "vitest";
import { mockControl } from "../support/mock-control";
import { send, session } from "./session";

test("two tenants have their own objects under one name, and each key reaches its own", async () => {
  const { mock, base, answer } = await session();
  const home = mockControl(mock.controlUrl);
  const other = await home.otherTenant();
  for (const tenant of [home, other]) await tenant.seed("buckets", { name: "data" });
  const headers = { "X-API-Key": other.apiKey };
  expect((await send(`${base}/buckets/data`, "DELETE", undefined, headers)).status).toBe(403);
  const theirs = `${base.replace(mock.tenantId, other.tenantId)}/buckets/data`;
  expect((await send(theirs, "DELETE", undefined, headers)).status).toBe(204);
  expect(await other.objects("buckets")).toEqual([]);
  expect(await answer("GET", "/buckets/data")).toBe("200");
});

test("an object that is made again under its key is later, and has another ID if it shows one", async () => {
  const { mock, get, seed, stack, api } = await session();
  const { remake } = mockControl(mock.controlUrl);
  const { vpc, subnet } = await stack();
  const broker = await seed("messagingInstances");
  const balancer = await seed("loadBalancers", { vpcId: vpc.id, subnetId: subnet.id });
  const pool = await seed("lbPools", { loadBalancerId: balancer.id });
  for (const [kind, fields, path] of [
    ["buckets", {}, "/buckets/seeded"],
    ["sshKeys", { name: "me", publicKey: "ssh-ed25519 AAAA" }, "/sshkeys/me"],
    ["messagingVhosts", { instanceId: broker.id }, `/messaging/${broker.id}/vhosts/seeded`],
    ["messagingUsers", { instanceId: broker.id }, `/messaging/${broker.id}/users/seeded`],
    ["lbHealthMonitors", { poolId: pool.id }, `/load-balancers/${balancer.id}/pools/${pool.id}/healthmonitor`],
  ]) {
    const { id } = await seed(kind, fields);
    const { id: oldId, createdAt: oldTime, updatedAt: _, ...values } = await get(path);
    await remake(kind, fields.name ?? id);
    const made = await get(path);
    expect(made).toMatchObject(values);
    expect(Date.parse(made.createdAt), kind).toBeGreaterThan(Date.parse(oldTime));
    expect(made.id ?? "none", kind).not.toBe(oldId);
  }
  const { createdAt } = await get("/buckets/seeded");
  await api("DELETE", "/buckets/seeded");
  const { body } = await api("POST", "/buckets", { name: "seeded" });
  expect(Date.parse(body.createdAt)).toBeGreaterThan(Date.parse(createdAt));
  await expect(remake("vpcs", vpc.id)).rejects.toThrow("do not go by a key");
});
