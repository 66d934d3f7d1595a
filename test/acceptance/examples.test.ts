import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/paths";
import { cloud } from "../support/cloud";

/**
 * The reference pages' examples share one module, so one may refer to another, and their names must differ.
 * What an example needs and does not show comes from its own folders:
 * - prerequisites.tf beside it, and any other file there, such as a key or a NAME.auto.tfvars;
 * - test/services/NAME/example-setup.ts, which may export `setUp({ tf, mock })` to seed the mock and set variables,
 *   and `appliedElsewhere`, the folders under examples/ that the service's own tests apply.
 */
const setups = Object.values(import.meta.glob("../services/*/example-setup.ts", { eager: true }));
const appliedElsewhere = setups.flatMap((setup) => setup.appliedElsewhere ?? []);

/** The files of every example of these kinds, by their paths under examples/. */
const exampleFiles = (...kinds) =>
  kinds
    .filter((kind) => existsSync(join(ROOT, "examples", kind)))
    .flatMap((kind) => readdirSync(join(ROOT, "examples", kind)).map((name) => `${kind}/${name}`))
    .filter((folder) => !appliedElsewhere.includes(folder))
    .flatMap((folder) => readdirSync(join(ROOT, "examples", folder)).map((file) => `${folder}/${file}`));

function addExamples(tf, paths) {
  for (const path of paths) {
    const source = join(ROOT, "examples", path);
    const prefix = path.replace(/\W/g, "_");
    if (path.endsWith(".tf")) {
      tf.write(`${prefix}.tf`, readFileSync(source, "utf8").replace(/^output "/gm, `output "${prefix}_`));
    } else {
      cpSync(source, join(tf.dir, path.split("/").at(-1)), { recursive: true, force: false, errorOnExist: true });
    }
  }
}

test("the reference pages' examples apply together", async () => {
  const { tf, mock } = await cloud({ cli: "modern" });
  for (const setup of setups) await setup.setUp?.({ tf, mock });
  // Data sources and ephemeral resources come second, when what they look for exists.
  const readers = exampleFiles("data-sources", "ephemeral-resources");
  const isPrerequisite = (path) => path.endsWith("/prerequisites.tf") || !path.endsWith(".tf");
  addExamples(tf, ["provider/provider.tf", ...exampleFiles("resources", "actions"), ...readers.filter(isPrerequisite)]);
  await tf.apply();

  addExamples(
    tf,
    readers.filter((path) => !isPrerequisite(path)),
  );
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
