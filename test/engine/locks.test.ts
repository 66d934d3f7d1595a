import { expect, test } from "vitest";
import { withLock } from "../../src/engine/write/locks";
import { inProcess } from "../support/in-process";

test("work under one ID runs one at a time, however the ID is spelled", async () => {
  const { mock, sleep } = await inProcess();
  const { id } = await mock.seed("vpcs");
  const [{ id: uuid }] = await mock.control("GET", "/objects/vpcs?idFormat=uuid");
  const context = { provider: { platform: {} }, signal: new AbortController().signal };
  let [running, most] = [0, 0];
  async function work() {
    most = Math.max(most, ++running);
    await sleep(1000);
    running--;
  }
  await Promise.all([id, uuid, id, uuid].map((spelling) => withLock(spelling, context, work)));
  expect(most).toBe(1);
});
