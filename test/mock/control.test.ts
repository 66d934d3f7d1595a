import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createRequestLog } from "../../src/mock/http/request-log";
import { MACHINE, send, session } from "./session";

test("objects show what the API hides, and what the platform made", async () => {
  const { create, control } = await session();
  await create("/instances", { ...MACHINE, userData: "#!/bin/sh", consolePassword: "pw" });
  const { instances, securityGroups, securityGroupRules } = await control("GET", "/objects");
  expect(instances).toMatchObject([
    { userData: "#!/bin/sh", consolePassword: "pw", securityGroupIds: [securityGroups[0].id] },
  ]);
  expect([...securityGroups, ...securityGroupRules].map(({ platformMade }) => platformMade)).toEqual([
    true,
    true,
    true,
  ]);
  expect((await control("GET", "/objects?tenant=other")).instances).toEqual([]);
});

test("an outside change shows in the API at once", async () => {
  const { seed, control, get } = await session();
  const { id } = await seed("instances", { tags: { a: "1" } });
  const change = { name: "new", flavorId: "gp1.medium", status: "SHUTOFF" };
  await control("PATCH", `/objects/instances/${id}`, { ...change, addTags: { b: "2" }, securityGroupIds: [] });
  const instance = await get(`/instances/${id}`);
  expect(instance).toMatchObject({ ...change, metadata: { a: "1", b: "2" } });
  expect(instance).not.toHaveProperty("securityGroups");
});

test("a bad control request says what is wrong, and changes nothing", async () => {
  const { mock, control, stack } = await session();
  const { instance, subnet } = await stack();
  const state = () => Promise.all(["/objects", "/settings", "/faults"].map((path) => control("GET", path)));
  const before = await state();
  for (const [method, path, body, complaint] of [
    ["PATCH", "/settings", { latency: 1, latenzy: 1 }, "latenzy: is not a known field"],
    ["PATCH", "/settings", { tenantDefaultTags: { ACL: "x" } }, "is reserved"],
    ["PATCH", "/settings", "text", "must be a JSON object"],
    ["POST", "/faults", [{ kind: "hang" }, { kind: "delay" }], "1.ms: is required"],
    ["POST", "/faults", { kind: "hang", path: "(" }, "path: is not a regular expression"],
    ["POST", "/faults", { kind: "status", headers: { a: "x\ny" } }, "cannot go in an HTTP header"],
    ["POST", "/objects/instances", { subnetId: subnet.id, count: 300 }, "no free address"],
    ["PATCH", `/objects/instances/${instance.id}`, { name: "x", flavorId: "nope" }, "flavor nope not found"],
    ["PATCH", `/objects/instances/${instance.id}`, { size: 1 }, "size: is not a known field"],
    ["GET", "/objects/machines", undefined, "machines is not one of"],
    ["GET", "/objects?tenant=third", undefined, "tenant: must be"],
    ["GET", "/nothing", undefined, "no control route"],
  ]) {
    const reply = await send(mock.controlUrl + path, method, body);
    expect(reply).toMatchObject({ status: 400, body: { error: expect.stringContaining(complaint) } });
  }
  expect(await state()).toEqual(before);
});

test("API requests are recorded, and reset forgets everything", async () => {
  const { api, control, set } = await session();
  await set({ directReplies: true, clockSkew: -86_400_000 });
  const { body } = await api("POST", "/instances?x=1", MACHINE);
  expect(Date.parse(body.createdAt)).toBeLessThanOrEqual(Date.now() - 86_400_000);
  expect(await control("GET", "/requests")).toMatchObject([
    { method: "POST", query: { x: "1" }, headers: { "frostmoln-id-format": "public" }, body: MACHINE, status: 201 },
  ]);
  await control("POST", "/reset");
  expect(await control("GET", "/requests")).toEqual([]);
  expect(await control("GET", "/objects/instances")).toEqual([]);
  expect(await control("GET", "/settings")).toMatchObject({ directReplies: false, operationTime: 0 });
});

test("the request log drops its oldest entries when it is full", () => {
  const log = createRequestLog();
  for (let time = 0; time < 1000; time++) log.add({ time }, 2 ** 20);
  expect(log.list().length).toBeLessThanOrEqual(128);
  expect([log.list().at(-1).time, log.list().length + log.dropped()]).toEqual([999, 1000]);
});

test("the guide names every fault kind and core setting, and /help describes the other settings", async () => {
  const { mock, control } = await session();
  const guide = readFileSync("docs/guides/mock.md", "utf8");
  const { error } = (await send(`${mock.controlUrl}/faults`, "POST", { kind: "?" })).body;
  const kinds = [...error.matchAll(/"(\w+)"/g)].map(([, kind]) => kind);
  expect(kinds).toContain("reset");
  const help = await control("GET", "/help");
  for (const name of [...kinds, ...Object.keys(help.core.settings)]) expect(guide).toContain(`| \`${name}\` |`);
  const described = Object.values(help).flatMap(({ settings }) => Object.entries(settings));
  const defaults = Object.fromEntries(described.map(([name, setting]) => [name, setting.default]));
  expect(await control("GET", "/settings")).toEqual({ ...defaults, operationTime: 0 });
  expect(described.filter(([, { about }]) => !about)).toEqual([]);
});

test("a look-alike is made from the path and body of a create request", async () => {
  const { api, control, stack, seed } = await session();
  const { group, subnet, vpc } = await stack();
  const volume = await seed("volumes");
  const rule = { direction: "ingress", protocol: "tcp", remoteIpPrefix: "0.0.0.0/0" };
  await api("POST", "/instances", { ...MACHINE, unknownToTheMock: 1 });
  const [logged] = await control("GET", "/requests");
  for (const [kind, path, body, isNew] of [
    ["instances", logged.path, logged.body, true],
    ["securityGroupRules", `/security-groups/${group.id}/rules`, rule, true],
    ["snapshots", `/volumes/${volume.id}/snapshots`, { name: "s", volumeId: volume.id }, true],
    ["routes", `/vpcs/${vpc.id}/routes`, { destination: "10.9.0.0/24", nextHop: "10.0.1.9" }, true],
    ["subnets", "/subnets", { name: subnet.name, cidrBlock: subnet.cidrBlock, vpcId: vpc.id }, false],
  ]) {
    const made = await control("POST", "/look-alikes", { path, body });
    expect(made).toEqual({ kind, isNew, object: await control("GET", `/objects/${kind}/${made.object.id}`) });
  }
  expect(await control("GET", "/objects/instances")).toHaveLength(3);
});
