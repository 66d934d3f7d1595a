import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/paths";
import { sandboxEnvironment } from "../../scripts/sandbox";
import released from "../fixtures/released-schema.json";
import { cloud, defaultTags, resource, seedNetwork } from "../support/cloud";
import { servedSchema } from "../support/schema";
import { breaks } from "../support/schema-breaks";
import { providerExecutable, scratchDirectory } from "../support/terraform";

const OVER_SSH = ["frostmoln_file", "frostmoln_remote_exec"];

/** It needs the git history, so a shallow clone will not do. */
async function buildRelease(commit) {
  const run = promisify(execFile);
  const cwd = scratchDirectory();
  await run("git", ["archive", "--output", join(cwd, "source.tar"), commit], { cwd: ROOT });
  await run("tar", ["-xf", "source.tar"], { cwd });
  await run("make", ["build"], { cwd });
  return join(cwd, "dist");
}

test("a stack that 61507ea applied plans nothing with today's build, which then destroys it", async () => {
  const { tf, mock, deploy } = await cloud({ cli: "modern" });
  const use = (directory) => sandboxEnvironment(tf.home, { "frostmoln/frostmoln": directory });

  use(await buildRelease("61507ea"));
  expect(await servedSchema(tf)).toEqual(released);
  await deploy(defaultTags({ team: "a" }), readFileSync(join(ROOT, "test/fixtures/state/api-types.tf"), "utf8"));
  const applied = tf.rawState().resources.map(({ type }) => type);
  expect([...applied, ...OVER_SSH].sort()).toEqual(Object.keys(released.resource_schemas).sort());

  use(dirname(providerExecutable()));
  await tf.expectEmptyPlan();
  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
}, 600_000);

test("a load balancer and an empty restore that cc618d9 applied plan nothing, and the volume is warned of", async () => {
  const { tf, mock, deploy } = await cloud({ cli: "modern" });
  const use = (directory) => sandboxEnvironment(tf.home, { "frostmoln/frostmoln": directory });
  const { vpc, subnet } = await seedNetwork(mock);
  const snapshot = await mock.seed("snapshots", { volumeId: (await mock.seed("volumes")).id });

  use(await buildRelease("cc618d9"));
  const release = await servedSchema(tf);
  await deploy(
    resource("frostmoln_load_balancer.it", { name: "it", vpc_id: vpc.id, subnet_id: subnet.id }),
    resource("frostmoln_volume.it", { name: "it", size_gb: 10, snapshot_id: snapshot.id }),
    resource("frostmoln_redis_instance.it", {
      name: "it",
      version: "7.4",
      flavor_id: "cache.gp1.small",
      vpc_id: vpc.id,
      subnet_id: subnet.id,
    }),
  );
  expect(tf.instances()["frostmoln_load_balancer.it"].schema_version).toBe(2);

  use(dirname(providerExecutable()));
  expect(await tf.plan()).toEqual({ actions: {}, warnings: [expect.stringContaining("probably not restored")] });
  // CHANGELOG.md has the upgrade step for each of these.
  expect(breaks(release, await servedSchema(tf))).toEqual([
    "resource_schemas.frostmoln_load_balancer changed",
    "resource_schemas.frostmoln_load_balancer.flavor_id is gone",
    "data_source_schemas.frostmoln_load_balancer.flavor_id is gone",
  ]);
  await tf.destroy();
}, 600_000);
