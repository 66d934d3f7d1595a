import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/paths";
import { frostmoln } from "../../src/provider";
import { cloud, PUBLIC_KEY } from "../support/cloud";
import { CASES } from "./platform/resource-cases";

const example = (path) => readFileSync(join(ROOT, "examples", path), "utf8");

// The examples for SSH and for user data are applied beside those types' own tests.
test("the reference pages' examples apply together", async () => {
  const { tf, mock, deploy } = await cloud({ cli: "modern" });
  const router = await mock.seed("instances", { name: "router" });
  tf.write("deploy.pub", `${PUBLIC_KEY}\n`);
  tf.write(
    "terraform.tfvars.json",
    JSON.stringify({ router: { instance_id: router.id, port_id: router.ports[0].portId } }),
  );
  const resources = Object.keys(CASES).map((type) => example(`resources/frostmoln_${type}/resource.tf`));
  await deploy(example("provider/provider.tf"), example("actions/frostmoln_instance_power/action.tf"), ...resources);

  const lookups = Object.keys(frostmoln.dataSources).filter((name) => !name.endsWith("_config"));
  tf.write("lookups.tf", lookups.map((name) => example(`data-sources/${name}/data-source.tf`)).join("\n"));
  expect((await tf.apply()).text).toContain("0 added, 0 changed, 0 destroyed");
  expect(tf.attributes("data.frostmoln_subnet.app").id).toBe(tf.attributes("frostmoln_subnet.app").id);
  expect((await tf.apply("-invoke=action.frostmoln_instance_power.restart")).text).toContain("web is ACTIVE");
});

test.each(["reply", "operation"])(
  "the cluster applies and is destroyed in one go, with refusals by %s",
  async (refusalStyle) => {
    const { tf, mock } = await cloud({ operationTime: 50, refusalStyle });
    tf.copy("examples/cluster");
    await tf.apply();
    expect(await mock.objects("instances")).toHaveLength(3);
    expect(await mock.objects("publicIps")).toMatchObject([
      { publicIpAddress: tf.output("address"), status: "in_use" },
    ]);
    await tf.expectEmptyPlan();
    await tf.destroy();
    expect(await mock.everything()).toEqual([]);
  },
);

test("a module's own tests run against the mock", async () => {
  const { tf, mock } = await cloud();
  tf.copy("examples/module-test");
  expect((await tf.ok("test")).text).toContain("2 passed, 0 failed");
  expect(await mock.everything()).toEqual([]);
});
