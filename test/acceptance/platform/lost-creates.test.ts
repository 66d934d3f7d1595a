import { expect, test, vi } from "vitest";
import { cloud, instance, resource, timeouts, WEB } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

const CREATE = { method: "POST", path: "/instances$" };
const LOST = { ...CREATE, kind: "reset", afterEffect: true };
const HELD = { ...CREATE, kind: "holdOperation" };
const creates = async (mock) => (await mock.writes()).filter((write) => write === "POST /instances");
const idsIn = async (mock) => (await mock.objects("instances")).map(({ id }) => id).sort();
const importsIn = (text) => [...text.matchAll(/terraform import \S+ (\S+)/g)].map(([, id]) => id).sort();

test.each([
  ["a 502 after the write", { ...CREATE, kind: "html", afterEffect: true }],
  ["a 202 that names no operation", { ...CREATE, kind: "status", status: 202, body: {}, afterEffect: true }],
  ["an operation that completes without an ID", { ...CREATE, kind: "omitResourceId" }],
  ["a cancelled operation whose work landed", { ...CREATE, kind: "cancelOperation", afterEffect: true }],
])("after %s, the new machine is adopted and an older namesake is not", async (_, fault) => {
  const { tf, mock, deploy } = await cloud({ operationTime: 200, pageSize: 1, clockSkew: -3_600_000 });
  const older = await mock.seed("instances", { name: "web" });
  await mock.fault(fault);
  // A 202 is an answer, so it is nothing to warn of.
  const { text } = await deploy(instance());
  expect(text.includes("was found after its create went unanswered")).toBe(fault.status !== 202);
  expect(await creates(mock)).toHaveLength(1);
  expect(await idsIn(mock)).toEqual([older.id, tf.attributes(WEB).id].sort());
  expect(tf.instances()[WEB]).toMatchObject({ attributes: { status: "ACTIVE" } });
  expect(tf.instances()[WEB].status).toBeUndefined();
});

test("a create that never arrived is not sent again, and a namesake made a moment before is not adopted", async () => {
  const { tf, mock } = await cloud();
  await mock.seed("instances", { name: "web" });
  await mock.fault({ ...CREATE, kind: "reset" });
  tf.configure(instance({}, timeouts("500ms")));
  expect(await tf.fails("apply")).toContain("No such instance has appeared since");
  expect(await creates(mock)).toHaveLength(1);
  expect(tf.instances()).toEqual({});
});

test("if the looking fails too, the next plan names the machine instead of making a second", async () => {
  const { tf, mock } = await cloud();
  await mock.fault(LOST, { method: "GET", path: "/instances$", kind: "status", status: 403, skip: 1, times: 2 });
  tf.configure(instance());
  expect(await tf.fails("apply")).toContain("Looking for the instance failed too");
  const [id] = await idsIn(mock);
  expect(importsIn(await tf.fails("apply"))).toEqual([id]);
  await tf.ok("state", "rm", WEB);
  await tf.ok("import", WEB, id);
  await tf.expectEmptyPlan();
});

test("among twins of one name, the one lost create gets the machine that no other claims", async () => {
  const { tf, mock, deploy } = await cloud({ operationTime: 400 });
  await mock.fault({ ...LOST, skip: 1 });
  await deploy(instance({ count: 4 }));
  expect(
    Object.values(tf.instances())
      .map(({ attributes }) => attributes.id)
      .sort(),
  ).toEqual(await idsIn(mock));
  expect(await idsIn(mock)).toHaveLength(4);
});

test("a twin whose create never arrived does not take its sibling's machine", async () => {
  const { tf, mock } = await cloud({ operationTime: 400 });
  await mock.fault({ ...CREATE, kind: "reset" });
  tf.configure(instance({ count: 2 }, timeouts("2s")));
  await tf.fails("apply");
  expect(Object.values(tf.instances()).map(({ attributes }) => attributes.id)).toEqual(await idsIn(mock));
});

test("two lost twins are a doubt: the error lists both, and how to import one", async () => {
  const { tf, mock } = await cloud({ latency: 50 });
  await mock.fault({ ...LOST, times: 2 });
  tf.configure(instance({ count: 2 }));
  const text = await tf.fails("apply");
  expect([...new Set(importsIn(text))]).toEqual(await idsIn(mock));
  expect(tf.instances()).toEqual({});
});

test("a public IP is never adopted", async () => {
  const { tf, mock } = await cloud();
  await mock.fault({ ...LOST, path: "/public-ips$" });
  tf.configure(resource("frostmoln_public_ip.it", {}));
  expect(importsIn(await tf.fails("apply"))).toEqual((await mock.objects("publicIps")).map(({ id }) => id));
  expect(tf.instances()).toEqual({});
});

test("a failed create tracks the broken machine that it leaves, and nothing if it leaves none", async () => {
  const { tf, mock } = await cloud();
  tf.configure(instance());
  await mock.fault({ ...CREATE, kind: "failOperation", error: "no host fits", errorCode: "NoValidHost" });
  expect(await tf.fails("apply")).toContain("NoValidHost: no host fits");
  expect(tf.instances()).toEqual({});

  await mock.fault({ ...CREATE, kind: "failOperation", leaveBehind: true });
  await tf.fails("apply");
  expect(tf.instances()[WEB]).toMatchObject({ status: "tainted", attributes: { id: (await idsIn(mock))[0] } });
  await tf.apply();
  expect(await mock.objects("instances")).toMatchObject([{ id: tf.attributes(WEB).id, status: "ACTIVE" }]);
});

test.each([
  [{ kind: "omitResourceId" }, 1],
  [{ kind: "failOperation", leaveBehind: true }, 1],
  [{ kind: "failOperation" }, 0],
])("a stored operation that ends as %o leaves %i in state", async (ending, count) => {
  const { tf, mock } = await cloud({ oddOperationIds: true });
  const older = await mock.seed("instances", { name: "web" });
  await mock.fault(HELD);
  tf.configure(instance({}, timeouts("200ms")));
  await tf.fails("apply");
  await mock.control(
    "POST",
    `/operations/${encodeURIComponent(tf.attributes(WEB).id.replace("operation:", ""))}/finish`,
    ending,
  );
  await tf.apply("-refresh-only");
  const tracked = Object.values(tf.instances()).map(({ attributes }) => attributes.id);
  expect(tracked).toHaveLength(count);
  expect([older.id, ...tracked].sort()).toEqual(await idsIn(mock));
});

test("a destroy waits for a create that is still running, then removes what it made", async () => {
  const { tf, mock } = await cloud();
  await mock.fault(HELD);
  tf.configure(instance({}, 'timeouts {\ncreate = "200ms"\n}'));
  await tf.fails("apply");
  await mock.forgetRequests();
  const destroying = tf.destroy("-refresh=false");
  await vi.waitUntil(async () => (await mock.requests()).some(({ path }) => path.includes("/operations/")), 60_000);
  await mock.settle();
  await destroying;
  expect(await mock.everything()).toEqual([]);
});

test("if only the read after a create fails, the machine is healthy in state, with a warning", async () => {
  const { tf, mock, deploy } = await cloud();
  await mock.fault({ method: "GET", path: "/instances/ins_", kind: "status", status: 403 });
  expect((await deploy(instance())).text).toContain("was created, but could not be read back");
  expect(tf.instances()[WEB].status).toBeUndefined();
  expect((await tf.apply()).text).toContain("0 added, 0 changed, 0 destroyed");
  expect(tf.attributes(WEB)).toMatchObject({ zone: "falkenberg", status: "ACTIVE" });
});

test.each([
  ["a wait", HELD, "/operations/"],
  ["a request whose answer never comes", { ...CREATE, kind: "hang", afterEffect: true }, "/instances"],
])("Ctrl-C during %s ends the run with the machine in state", async (_, fault, awaited) => {
  const { tf, mock } = await cloud();
  await mock.fault(fault);
  tf.configure(instance());
  const applying = tf.start("apply", "-auto-approve");
  const hasBegun = async () =>
    (await creates(mock)).length > 0 && (await mock.requests()).some(({ path }) => path.includes(awaited));
  await vi.waitUntil(hasBegun, 60_000);
  applying.interrupt();
  expect((await applying.done).text).toContain("interrupted");

  await mock.settle();
  await tf.apply("-refresh-only");
  expect([tf.attributes(WEB).id]).toEqual(await idsIn(mock));
});

test.each([401, 403])("a %i during a wait fails with its reason, and the operation is in state", async (status) => {
  const { tf, mock } = await cloud();
  const body = { error: { code: "DENIED", message: "not you", required_permission: "compute:operations:read" } };
  await mock.fault({ path: "/operations/", kind: "status", status, body, times: "always" });
  tf.configure(instance());
  expect(await tf.fails("apply")).toMatch(
    status === 401 ? /DENIED: not you.*FROSTMOLN_API_KEY/ : /compute:operations:read/,
  );
  expect((await mock.control("GET", "/faults"))[0].fired).toBe(1);
  expect(tf.attributes(WEB).id).toMatch(/^operation:/);
});
