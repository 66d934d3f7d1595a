import { expect, test } from "vitest";
import { MACHINE, session } from "./session";

async function listen(settings = {}) {
  const mock = await session(settings);
  const stream = await fetch(`${mock.base}/events`, { headers: mock.headers });
  const heard = async () => {
    await mock.control("DELETE", "/streams");
    return stream.text();
  };
  return { ...mock, stream, heard };
}

test("each operation's end is announced, not always with the real ID", async () => {
  const { api, settle, get, heard } = await listen({ operationTime: 5 });
  for (const name of ["a", "b"]) {
    await api("POST", "/instances", { ...MACHINE, name });
    await settle();
  }
  const frames = [...(await heard()).matchAll(/^event: resource\ndata: (.*)$/gm)].map(([, data]) => JSON.parse(data));
  const ends = frames.filter(({ type }) => type === "instance.created");
  const { instances } = await get("/instances");
  expect(ends.map(({ resourceId }, index) => resourceId === instances[index].id)).toEqual([true, false]);
});

test("a dropping stream carries only resync", async () => {
  const { create, control, heard } = await listen({ eventStream: "drop" });
  await create("/instances", MACHINE);
  await control("POST", "/streams/resync");
  expect(await heard()).toBe("event: resync\ndata: {}\n\n");
});

test("an idle stream sends keepalives until its lifetime is up", async () => {
  const { stream } = await listen({ eventKeepalive: 5, eventLifetime: 50 });
  expect(await stream.text()).toMatch(/^(: keepalive\n\n)+$/);
});

test("streams can be refused, and a client that leaves frees its slot", async () => {
  const { stream, answer, control, set } = await listen({ eventSlots: 1 });
  expect(await answer("GET", "/events")).toBe("429 nested TOO_MANY_STREAMS");
  await stream.body.cancel();
  await expect.poll(() => control("GET", "/streams"), { timeout: 10_000 }).toEqual({ open: 0 });
  await set({ eventStream: "refuse" });
  expect(await answer("GET", "/events")).toBe("503 nested EVENTS_UNAVAILABLE");
});
