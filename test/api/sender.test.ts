import { expect, test } from "vitest";
import { createSender } from "../../src/api/sender";

test.each([3_600_000, -3_600_000])("the platform's time is that of its Date header, %d ms from ours", async (skew) => {
  const date = new Date(Date.now() + skew).toUTCString();
  const transport = { exchange: async () => ({ status: 200, headers: { date }, body: "{}" }) };
  const credential = { authorize: async () => ({ headers: {} }), secrets: () => [] };
  const sender = createSender(transport, { endpoint: new URL("http://127.0.0.1/api"), credential }, () => {});
  await sender.send({ method: "GET", path: "/v1/me" }, { signal: new AbortController().signal, secrets: [] });
  expect(Math.abs(sender.serverTime() - Date.parse(date))).toBeLessThan(600_000);
});
