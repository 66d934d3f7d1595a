// An apply that did not do what it was asked is an error.
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { withCluster } from "../services/kubernetes/world";
import { CASES } from "../suite/cases";
import { begin } from "../suite/subject";
import { inProcess } from "../support/in-process";

test("an argument that a create drops is named, and the object is in state", async () => {
  const { tf, address } = await begin(CASES.appgw_route, { dropKeys: ["host"] });
  expect(await tf.fails("apply")).toContain("It differs in host");
  expect(tf.instances()[address].status).toBe("tainted");
});

test.each([
  ["api_key", "/api-keys$", "key", "key"],
  ["s3_credential", "/credentials$", "secretAccessKey", "secret_access_key"],
])("a %s that comes without its secret is an error, and is in state", async (name, path, field, attribute) => {
  const { tf, mock, find } = await begin(CASES[name]);
  await mock.fault({ kind: "editReply", method: "POST", path, drop: [field] });
  expect(await tf.fails("apply")).toMatch(new RegExp(`"it".*did not give its ${attribute}`));
  expect(await find()).toBeTruthy();
});

test("the import of a credential says that its secret is null from now on", async () => {
  const { tf, address, state } = await begin(CASES.s3_credential);
  await tf.apply();
  const { id } = state();
  tf.forget(address);
  expect((await tf.plan({ import: { [address]: id } })).text).toMatch(/secret_access_key .* is null from now on/);
});

test("a first pool that does not scale is an error, and state keeps its size", async () => {
  const { mock, configure, state } = await withCluster({ pool: { node_count: 2 } });
  await mock.fault({ kind: "failOperation", path: "/scale$" });
  expect(await configure({ pool: { node_count: 3 } }).fails("apply")).toContain("ended with 2 nodes");
  expect(state().initial_node_pool.node_count).toBe(2);
});

test("after an interrupted deploy, the old archive is deployed again", async () => {
  const { tf, mock, address, file, sleep } = await begin(CASES.webserver_deployment, { operationTime: 60_000 });
  await tf.apply();
  file("site.tar.gz", gzipSync("two"));
  const forget = mock.when({ method: "POST", path: "/start$", afterEffect: true }, () => tf.interrupt());
  await tf.run("apply");
  forget();
  await sleep(600_000);
  file("site.tar.gz", gzipSync("one"));
  expect((await tf.apply()).actions).toEqual({ [address]: "update" });
  await tf.expectEmptyPlan();
});

test("a type without timeouts searches the whole 20 seconds for a lost create", async () => {
  const { tf, mock } = await inProcess({ listLag: 16_000 });
  await mock.fault({ method: "POST", kind: "reset", afterEffect: true });
  await tf.configure({ "frostmoln_dns_zone.it": { name: "example.com.", email: "a@example.com" } }).apply();
  expect(await mock.objects("dnsZones")).toMatchObject([{ id: tf.attributes("frostmoln_dns_zone.it").id }]);
});
