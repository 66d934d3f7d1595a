// When a request is sent again, and what counts as its answer.
import { expect, test } from "vitest";
import { ApiError } from "../../src/api/api-error";
import { withRetries } from "../../src/engine/write/retries";
import { inProcess } from "../support/in-process";

const ZONE = { "frostmoln_dns_zone.it": { name: "it.example.", email: "admin@example.com" } };
const VPC = { "frostmoln_vpc.it": { name: "it", cidr: "10.0.0.0/16" } };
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

test("a retry waits for as long as the platform asks", async () => {
  const { mock, deploy } = await inProcess();
  await mock.fault({ method: "POST", kind: "rateLimit", retryAfter: 45 });
  await deploy(ZONE);
  const [first, second] = (await mock.requests()).filter(({ method }) => method === "POST");
  expect(second.time - first.time).toBeGreaterThanOrEqual(45_000);
});

test("a delete whose answer was lost is still followed when its second try is refused", async () => {
  const { tf, mock, deploy } = await inProcess({ operationTime: 5000 });
  await deploy(VPC);
  await mock.fault(
    { method: "DELETE", kind: "reset", afterEffect: true },
    refusal("DELETE", 409, { code: "conflict", message: "it is being deleted" }),
  );
  await tf.destroy();
  expect(await mock.objects("vpcs")).toEqual([]);
});

test("a gateway's 404 does not end the wait for an operation", async () => {
  const { mock, deploy } = await inProcess({ operationTime: 5000 });
  await mock.fault({ path: "/operations/", kind: "routing404", times: 2 });
  expect((await deploy(VPC)).warnings).toEqual([]);
  expect((await mock.control("GET", "/faults"))[0].fired).toBe(2);
});

test("a change whose request was lost fails with that error, and does not wait out its limit", async () => {
  const { tf, mock, deploy } = await inProcess();
  const volume = (size_gb) => ({ "frostmoln_volume.it": { name: "it", size_gb } });
  await deploy(volume(10));
  await mock.fault({ method: "POST", kind: "html", status: 502 });
  const { errors, elapsed } = await tf.configure(volume(20)).run("apply");
  expect(errors.join()).toContain("HTTP 502");
  expect(elapsed).toBeLessThan(60_000);
});

test.each([
  ["PUT", 2],
  ["DELETE", 1],
])("under a rule that retries a refused PUT, a %s is sent %d times", async (method, times) => {
  let sent = 0;
  async function send() {
    if (++sent === 1) throw new ApiError("busy", { status: 409 });
  }
  const api = { connection: { send }, signal: new AbortController().signal, secrets: [] };
  const retrying = withRetries(api, { retries: [{ method: "PUT", status: 409 }] }, {});
  await retrying.send({ method, path: "/it" }).catch(() => {});
  expect(sent).toBe(times);
});
