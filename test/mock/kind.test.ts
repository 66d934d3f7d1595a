import { buffer } from "node:stream/consumers";
import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { uploadUrl } from "../../src/mock/http/uploads";
import { kind } from "../../src/mock/kind/kind";
import { store } from "../../src/mock/kind/store";
import { newRecord } from "../../src/mock/platform/record";
import { inUse } from "../../src/mock/platform/refusal";
import { json } from "../../src/mock/platform/reply";
import { serviceSettings, toggle } from "../../src/mock/platform/settings";
import { shownStatus } from "../../src/mock/platform/wire";
import { register } from "../../src/mock/registry";
import { startMock } from "../../src/mock/server";
import { network } from "../../src/mock/services/index";
import { addPort, ports, subnets } from "../../src/mock/services/network/shared";
import { send } from "./session";

const brokers = store({ noun: "broker", prefix: "brk" });
const users = store({ noun: "user", key: "name", parent: brokers });
const limits = store({ noun: "limit", key: "singleton", parent: users });
brokers.onRemove((tenant, { port }) => port && ports.remove(tenant, port));
brokers.beforeDelete((tenant, broker) => {
  if (users.find(tenant, "admin", broker)) throw inUse("it has an admin");
});

const brokerKind = (list) =>
  kind(brokers, {
    name: "brokers",
    path: "/brokers",
    wire: (broker, spell) => ({
      id: brokers.spell(spell, broker),
      status: shownStatus(broker),
      ip: broker.port?.address,
    }),
    mode: "status",
    create: {
      body: v.object({ subnetId: v.optional(v.string()), address: v.optional(v.string()) }),
      make: ({ subnetId, address }, { tenant }) => ({
        ...newRecord(tenant, "creating"),
        port: subnetId && addPort(tenant, { subnet: subnets.require(tenant, subnetId), address }),
      }),
      readyStatus: "running",
      reply: (shown, _broker, call) => ({ ...shown, url: uploadUrl(call, "/files/a") }),
    },
    list: { key: "brokers", ...list },
    delete: { softStatus: "deleted" },
  });
const userKind = kind(users, {
  name: "users",
  path: "/brokers/:broker/users",
  wire: ({ name }) => ({ name }),
  create: {
    body: v.object({ name: v.string() }),
    make: (input, { tenant, parent }) => ({ ...newRecord(tenant, "ready", input), parent }),
  },
  delete: {},
});
const body = v.object({ description: v.string() });
const limitKind = kind(limits, {
  name: "limits",
  path: "/brokers/:broker/users/:user/limit",
  wire: ({ description }) => ({ description }),
  create: {
    method: "PUT",
    body,
    make: (input, { tenant, parent }) => ({ ...newRecord(tenant, "ready", input), parent }),
  },
  update: { method: "PUT", body },
});
const service = (list = {}) => ({
  name: "brokers",
  kinds: [brokerKind(list), userKind, limitKind],
  uploads: { "POST /files/:name": async ({ params, body }) => json({ params, bytes: [...(await buffer(body))] }) },
});

async function start(list = {}) {
  const mock = await startMock({ operationTime: 0 }, register([network, service(list)]));
  onTestFinished(() => mock.close());
  const api = (method, path, body = undefined) =>
    send(`${mock.endpoint}/v1/tenants/${mock.tenantId}${path}`, method, body, { "X-API-Key": mock.apiKey });
  const control = async (method, path, body = undefined) => (await send(mock.controlUrl + path, method, body)).body;
  return { mock, api, control, get: async (path) => (await api("GET", path)).body };
}

test("a route, kind or setting that is declared twice fails at once", () => {
  const beside = (parts) => () => register([service(), { name: "second", ...parts }]);
  expect(beside({ routes: { "GET /brokers/:other": json } })).toThrow("two routes");
  expect(beside({ controlRoutes: { "POST /settle": json } })).toThrow("two routes");
  expect(beside({ kinds: [userKind] })).toThrow("two kinds named users");
  expect(beside({ settings: serviceSettings({ latency: toggle(false, "") }) })).toThrow("two settings named latency");
});

test("a status moves on after the reply, a port holds its subnet, and a soft delete lets go of it", async () => {
  const { api, get, control } = await start();
  const vpc = await control("POST", "/objects/vpcs");
  const subnet = await control("POST", "/objects/subnets", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  await control("POST", "/faults", { kind: "holdOperation" });
  const wanted = { subnetId: subnet.id, address: "10.0.1.2" };
  const { status, body } = await api("POST", "/brokers", wanted);
  const path = `/brokers/${body.id}`;
  expect([status, await get(path)]).toEqual([201, { id: body.id, status: "creating", ip: "10.0.1.2" }]);
  expect((await api("POST", "/brokers", wanted)).status).toBe(409);
  const second = await control("POST", "/objects/brokers", { subnetId: subnet.id });
  expect(second.ip).toBe("10.0.1.3");
  await control("DELETE", `/objects/brokers/${second.id}`);
  await control("POST", "/settle");
  expect((await get(path)).status).toBe("running");

  const deleteSubnet = async () =>
    (await get(`/operations/${(await api("DELETE", `/subnets/${subnet.id}`)).body.operationId}`)).status;
  expect(await deleteSubnet()).toBe("failed");
  expect((await api("DELETE", path)).status).toBe(204);
  expect((await get("/brokers")).brokers).toMatchObject([{ status: "deleted" }]);
  expect(await control("GET", "/objects/brokers")).toEqual([]);
  expect(await deleteSubnet()).toBe("completed");
});

test("children go by name or as singletons, can veto their parent's delete, and go with it", async () => {
  const { api, get, control } = await start();
  const { id } = await control("POST", "/objects/brokers");
  const statuses = [];
  for (const [method, path, body] of [
    ["POST", "/users", { name: "admin" }],
    ["POST", "/users", { name: "admin" }],
    ["GET", "/users/admin/limit"],
    ["PUT", "/users/admin/limit", { description: "low" }],
    ["PUT", "/users/admin/limit", { description: "high" }],
    ["PUT", "/users/nobody/limit", { description: "high" }],
    ["DELETE", ""],
  ]) {
    statuses.push((await api(method, `/brokers/${id}${path}`, body)).status);
  }
  expect(statuses).toEqual([201, 409, 404, 201, 200, 404, 409]);
  expect(await control("GET", `/objects/limits/${id}/admin`)).toMatchObject({ id: `${id}/admin`, description: "high" });
  expect(await get(`/brokers/${id}/users/admin`)).toEqual({ name: "admin" });
  await control("DELETE", `/objects/brokers/${id}`);
  expect(await control("GET", "/objects")).toMatchObject({ users: [], limits: [] });
});

test.each([
  ["offset", "limit=2", () => "limit=2&offset=2"],
  ["page", "pageSize=2", () => "pageSize=2&page=2"],
  ["cursor", "limit=2", ({ nextCursor }) => `limit=2&cursor=${encodeURIComponent(nextCursor)}`],
])("a list pages by %s", async (paging, firstQuery, nextQuery) => {
  const { get, control } = await start({ paging });
  const seeded = await control("POST", "/objects/brokers?idFormat=uuid", { count: 3 });
  const first = await get(`/brokers?${firstQuery}`);
  const second = await get(`/brokers?${nextQuery(first)}`);
  expect([first.brokers, second.brokers]).toEqual([seeded.slice(0, 2), seeded.slice(2)]);
  expect(second).not.toHaveProperty("nextCursor");
});

test("uploads go to a second origin, byte for byte", async () => {
  const { mock, api } = await start();
  const url = new URL((await api("POST", "/brokers", {})).body.url);
  const post = (to) => fetch(to, { method: "POST", body: Uint8Array.of(255, 0) });
  expect(await (await post(url)).json()).toEqual({ params: ["a"], bytes: [255, 0] });
  expect((await post(new URL(url.pathname, mock.endpoint))).status).toBe(404);
});
