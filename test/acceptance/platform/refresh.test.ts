import { expect, test } from "vitest";
import { cloud, expression, instance } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

const fleet = (count) => instance({ count, name: expression('"web-${count.index}"') });
const isList = ({ method, path }) => method === "GET" && path.endsWith("/instances");

test("many refreshes share a list, and absence from it is confirmed by a direct read", async () => {
  const { tf, mock, deploy } = await cloud();
  await deploy(fleet(30));
  const all = await mock.objects("instances");
  await mock.forgetRequests();
  await tf.expectEmptyPlan();
  expect((await mock.requests()).length).toBeLessThanOrEqual(10);

  await mock.remove("instances", all[29].id);
  await mock.fault({ method: "GET", path: "/instances$", kind: "status", status: 200, body: { instances: [] } });
  expect(Object.values((await tf.plan()).actions)).toEqual(["create"]);
});

test("a few instances in a large tenant do not cost a list of it all", async () => {
  const { tf, mock, deploy } = await cloud({ pageSize: 100 });
  await deploy(fleet(12));
  await mock.seed("instances", { count: 2000 });
  await mock.forgetRequests();
  await tf.expectEmptyPlan();
  expect((await mock.requests()).filter(isList).length).toBeLessThanOrEqual(1);

  await mock.forgetRequests();
  await tf.expectEmptyPlan("-target=frostmoln_instance.web[0]");
  expect((await mock.requests()).filter(isList)).toEqual([]);
});

test("a look-up after a write sees it, and all waits share one event stream", async () => {
  const { tf, mock, deploy } = await cloud({ operationTime: 300 });
  await mock.seed("vpcs", { name: "old" });
  await deploy(
    fleet(5),
    'resource "terraform_data" "first" {}',
    'data "frostmoln_vpc" "old" {\nname = "old"\ndepends_on = [terraform_data.first]\n}',
    'resource "frostmoln_vpc" "new" {\nname = "new"\ncidr = data.frostmoln_vpc.old.cidr\n}',
    'data "frostmoln_vpc" "new" {\nname = frostmoln_vpc.new.name\n}',
  );
  expect(tf.attributes("data.frostmoln_vpc.new").id).toBe(tf.attributes("frostmoln_vpc.new").id);
  expect((await mock.requests()).filter(({ path }) => path.endsWith("/events"))).toHaveLength(1);
});
