import { expect, test } from "vitest";
import { session } from "./session";

const LISTENER = { name: "web", protocol: "tcp", protocolPort: 80, allowedCidrs: ["0.0.0.0/0"] };
const POOL = { name: "web", protocol: "tcp", lbAlgorithm: "source_ip_port" };
const MEMBER = { address: "10.0.1.9", protocolPort: 80 };
const REFUSED = "400 VALIDATION_ERROR";

async function withBalancer(fields = {}, settings = {}) {
  const mock = await session(settings);
  const vpc = await mock.seed("vpcs");
  const subnet = await mock.seed("subnets", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  const place = { name: "web", vpcId: vpc.id, subnetId: subnet.id };
  const balancer = await mock.create("/load-balancers", { ...place, ...fields });
  return { ...mock, place, balancer, path: `/load-balancers/${balancer.id}` };
}

test("a balancer's scheme follows its public IP, which stays allocated after it", async () => {
  const { place, balancer, seed, create, answer, operate, get, control } = await withBalancer();
  expect(balancer).toMatchObject({ type: "l7", scheme: "internal", provisioningStatus: "ACTIVE", status: "active" });
  const ip = await seed("publicIps");
  const open = { ...place, scheme: "public", publicIpId: ip.id };
  expect(await answer("POST", "/load-balancers", { ...place, scheme: "public" })).toBe(REFUSED);
  expect(await answer("POST", "/load-balancers", { ...place, publicIpId: ip.id })).toBe(REFUSED);
  const first = await create("/load-balancers", open);
  expect(first).toMatchObject({ scheme: "public", publicIpAddress: ip.publicIpAddress });
  expect(await operate("POST", "/load-balancers", open)).toMatchObject({ status: "failed" });
  await operate("DELETE", `/load-balancers/${first.id}`);
  const second = await create("/load-balancers", open);
  await control("PATCH", `/objects/publicIps/${ip.id}`, { portId: null });
  expect((await get(`/load-balancers/${second.id}`)).scheme).toBe("internal");
  const hidden = await seed("loadBalancers", { ...place, internal: true });
  expect(await answer("GET", `/load-balancers/${hidden.id}`)).toBe("404 not_found");
  expect(await get(`/load-balancers?name=web&vpcId=${place.vpcId}`)).toMatchObject({ total: 2 });
});

test("an l4 balancer, asked for by either name, refuses what only l7 can do", async () => {
  const { place, path, balancer, answer } = await withBalancer({ provider: "ovn" });
  expect(balancer.type).toBe("l4");
  expect(await answer("POST", "/load-balancers", { ...place, type: "l7", provider: "ovn" })).toBe(REFUSED);
  expect(await answer("POST", `${path}/listeners`, { ...LISTENER, protocol: "http" })).toBe(REFUSED);
  expect(await answer("POST", `${path}/listeners`, { ...LISTENER, allowedCidrs: ["10.0.0.0/8"] })).toBe(REFUSED);
  expect(await answer("POST", `${path}/pools`, { ...POOL, lbAlgorithm: "round_robin" })).toBe(REFUSED);
});

test("a link shows on both sides, children are unique, and they go with their parent", async () => {
  const { path, create, answer, operate, get, control } = await withBalancer();
  const listener = await create(`${path}/listeners`, LISTENER);
  const pool = await create(`${path}/pools`, { ...POOL, listenerId: listener.id });
  const poolPath = `${path}/pools/${pool.id}`;
  expect(pool.listenerId).toBe(listener.id);
  expect(await get(`${path}/listeners/${listener.id}`)).toMatchObject({ defaultPoolId: pool.id, connectionLimit: -1 });
  expect((await create(`${poolPath}/members`, MEMBER)).weight).toBe(1);
  await operate("POST", `${poolPath}/healthmonitor`, { type: "http" });
  expect(await get(`${poolPath}/healthmonitor`)).toMatchObject({
    urlPath: "/",
    httpMethod: "GET",
    expectedCodes: "200",
  });
  expect(await answer("POST", `${path}/listeners`, LISTENER)).toBe("409 conflict");
  expect(await answer("POST", `${path}/pools`, { ...POOL, listenerId: listener.id })).toBe("409 conflict");
  expect(await answer("POST", `${poolPath}/members`, MEMBER)).toBe("409 conflict");
  expect(await answer("POST", `${poolPath}/healthmonitor`, { type: "tcp" })).toBe("409 conflict");
  const outside = { ...MEMBER, address: "192.0.2.1" };
  expect(await answer("POST", `${poolPath}/members`, outside)).toBe(REFUSED);
  await create(`${poolPath}/members`, { ...outside, crossVpc: true });
  await operate("DELETE", poolPath);
  expect(await control("GET", "/objects/lbMembers")).toEqual([]);
  expect(await get(`${path}/listeners/${listener.id}`)).not.toHaveProperty("defaultPoolId");
});

test("only clearTags empties a child's tags, and a setting decides whether other values can be cleared", async () => {
  const { path, create, answer, operate, get, set } = await withBalancer();
  const pool = await create(`${path}/pools`, POOL);
  const members = `${path}/pools/${pool.id}/members`;
  const member = `${members}/${(await create(members, { ...MEMBER, name: "a", tags: { k: "v" } })).id}`;
  await operate("PUT", member, { name: "", tags: {} });
  expect(await get(member)).toMatchObject({ name: "a", tags: { k: "v" } });
  expect(await answer("PUT", member, { tags: { k: "w" }, clearTags: true })).toBe(REFUSED);
  await set({ lbClearsValues: true });
  await operate("PUT", member, { name: "", clearTags: true });
  expect(Object.keys(await get(member)).filter((field) => ["name", "tags"].includes(field))).toEqual([]);
});

test("a write during another can be refused, with the balancer in PENDING_UPDATE", async () => {
  const { path, answer, arm, get, settle } = await withBalancer({}, { lbBusyWrites: "refuse" });
  await arm({ kind: "holdOperation" });
  expect(await answer("POST", `${path}/listeners`, LISTENER)).toBe("202");
  expect((await get(path)).provisioningStatus).toBe("PENDING_UPDATE");
  expect(await answer("POST", `${path}/pools`, POOL)).toBe("409 conflict");
  await settle();
  expect(await answer("POST", `${path}/pools`, POOL)).toBe("202");
});

test("a balancer has no flavor", async () => {
  const { place, balancer, answer } = await withBalancer({}, { lbFillsIn: true });
  expect(balancer).not.toHaveProperty("flavorId");
  expect(await answer("POST", "/load-balancers", { ...place, flavorId: "lb.small" })).toBe(REFUSED);
});

test.each(["reset", "keep"])("what a PUT leaves out is %s, and an empty value clears nothing", async (absentKeys) => {
  const { path, create, operate, get } = await withBalancer({}, { absentKeys });
  const sticky = { sessionPersistence: { type: "SOURCE_IP" } };
  const { id: defaultPoolId } = await create(`${path}/pools`, { ...POOL, ...sticky });
  const pool = `${path}/pools/${defaultPoolId}`;
  const options = { defaultPoolId, insertHeaders: { "X-Forwarded-For": "true" }, connectionLimit: 5 };
  const listener = `${path}/listeners/${(await create(`${path}/listeners`, { ...LISTENER, ...options })).id}`;
  const share = { name: "a", weight: 0 };
  const member = `${pool}/members/${(await create(`${pool}/members`, { ...MEMBER, ...share })).id}`;
  const probe = { urlPath: "/health", httpMethod: "HEAD", expectedCodes: "204" };
  await operate("POST", `${pool}/healthmonitor`, { type: "http", ...probe });

  await operate("PUT", listener, { defaultPoolId: "", insertHeaders: {}, connectionLimit: 5 });
  expect(await get(listener)).toMatchObject(options);
  for (const [at, given, defaults] of [
    [pool, sticky, {}],
    [listener, options, { connectionLimit: -1 }],
    [member, share, { weight: 1 }],
    [`${pool}/healthmonitor`, probe, { urlPath: "/", httpMethod: "GET", expectedCodes: "200" }],
  ]) {
    await operate("PUT", at, { tags: { a: "1" } });
    const shown = Object.entries(await get(at)).filter(([field]) => field in given);
    expect(Object.fromEntries(shown)).toEqual(absentKeys === "keep" ? given : defaults);
  }
});
