import { expect, onTestFinished, test, vi } from "vitest";
import { MACHINE, session } from "./session";

/** Only `Date` is fake, so that the sockets still work. */
function stoppedClock() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  return (ms) => vi.setSystemTime(Date.now() + ms);
}

test("under readLag, creates, updates and deletes show late, but operations do not", async () => {
  const pass = stoppedClock();
  const { operate, api, get, answer } = await session({ readLag: 1000 });
  const { status, resourceId } = await operate("POST", "/instances", MACHINE);
  const path = `/instances/${resourceId}`;
  expect(status).toBe("completed");
  pass(600);
  expect((await api("PATCH", path, { name: "new" })).body.name).toBe("new");
  expect([await answer("GET", path), (await get("/instances")).instances]).toEqual(["404 NOT_FOUND", []]);
  pass(400);
  await operate("DELETE", path);
  expect((await get(path)).name).toBe("web");
  pass(600);
  expect((await get(path)).name).toBe("new");
  pass(400);
  expect(await answer("GET", path)).toBe("404 NOT_FOUND");
});

test("listLag holds back lists alone, and settle ends it", async () => {
  const { stack, get, settle } = await session({ listLag: 600_000 });
  const { subnet } = await stack();
  expect((await get(`/subnets/${subnet.id}`)).availableIpCount).toBe(252);
  expect((await get("/subnets")).subnets).toEqual([]);
  await settle();
  expect((await get("/subnets")).subnets).toHaveLength(1);
});

test("staleRead answers as before the last matching write, so many times", async () => {
  const { seed, arm, operate, get } = await session();
  const [instance, volume] = [await seed("instances"), await seed("volumes")];
  await arm({ kind: "staleRead", path: "/volumes/", after: "/attach$", times: 2 });
  const status = async () => (await get(`/volumes/${volume.id}`)).status;
  const seen = [await status()];
  await operate("POST", `/volumes/${volume.id}/attach`, { instanceId: instance.id });
  await seed("vpcs");
  for (let read = 0; read < 3; read++) seen.push(await status());
  expect(seen).toEqual(["available", "available", "available", "in-use"]);
});

test("cutList gives the first rows, the true total and no marker", async () => {
  const { seed, arm, get } = await session({ pageSize: 10, listLag: 1 });
  await seed("volumes", { count: 60 });
  await new Promise((resolve) => setTimeout(resolve, 5));
  await arm({ kind: "cutList", rows: 2 });
  expect(await get("/volumes")).toEqual({ volumes: [expect.anything(), expect.anything()], totalCount: 60 });
  expect((await get("/volumes")).volumes).toHaveLength(10);
});

test("under omitOperationIds the work still lands", async () => {
  const { api, get } = await session({ omitOperationIds: true });
  const { status, body } = await api("POST", "/instances", MACHINE);
  expect([status, body]).toEqual([202, { status: "pending", resourceType: "instance" }]);
  expect((await get("/instances")).instances).toMatchObject([{ status: "ACTIVE" }]);
});

test("under oddEventTypes, events spell the type otherwise than operations", async () => {
  const { base, headers, operate } = await session({ oddEventTypes: true });
  const stream = await fetch(`${base}/events`, { headers });
  const { resourceType } = await operate("POST", "/instances", MACHINE);
  const frame = Buffer.from((await stream.body.getReader().read()).value).toString();
  expect([resourceType, /"resourceType":"(.*?)"/.exec(frame)[1]]).toEqual(["instance", "platform/instances"]);
});
