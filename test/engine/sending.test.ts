// When a request is sent again, and what counts as its answer.
import { expect, test } from "vitest";
import { inProcess } from "../support/in-process";

const ZONE = { "frostmoln_dns_zone.it": { name: "it.example.", email: "admin@example.com" } };
const refusal = (method, status, body, more = {}) => ({ method, kind: "status", status, body, ...more });

test("a 429 is tried again, unless it is about a quota", async () => {
  const { tf, mock } = await inProcess();
  const tooMany = (details) => refusal("POST", 429, { code: "TOO_MANY", message: "too many zones", details });
  await mock.fault(tooMany({ cap: 10 }));
  expect(await tf.configure(ZONE).fails("apply")).toContain("too many zones");
  expect(await mock.writes()).toEqual(["POST /dns/zones"]);

  await mock.forgetRequests();
  await mock.fault(tooMany({}));
  await tf.apply();
  expect(await mock.writes()).toEqual(["POST /dns/zones", "POST /dns/zones"]);
});
