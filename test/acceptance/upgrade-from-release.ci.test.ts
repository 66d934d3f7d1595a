import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/paths";
import { sandboxEnvironment } from "../../scripts/sandbox";
import released from "../fixtures/released-schema.json";
import { cloud, defaultTags } from "../support/cloud";
import { servedSchema } from "../support/schema";
import { providerExecutable, scratchDirectory } from "../support/terraform";

const RELEASE = "61507ea";
const OVER_SSH = ["frostmoln_file", "frostmoln_remote_exec"];

/** It needs the git history, so a shallow clone will not do. */
async function buildRelease() {
  const run = promisify(execFile);
  const cwd = scratchDirectory();
  await run("git", ["archive", "--output", join(cwd, "source.tar"), RELEASE], { cwd: ROOT });
  await run("tar", ["-xf", "source.tar"], { cwd });
  await run("make", ["build"], { cwd });
  return join(cwd, "dist");
}

test("a stack that the release applied plans nothing with today's build, which then destroys it", async () => {
  const { tf, mock, deploy } = await cloud({ cli: "modern" });
  const use = (directory) => sandboxEnvironment(tf.home, { "frostmoln/frostmoln": directory });

  use(await buildRelease());
  expect(await servedSchema(tf)).toEqual(released);
  await deploy(defaultTags({ team: "a" }), readFileSync(join(ROOT, "test/fixtures/state/api-types.tf"), "utf8"));
  const applied = tf.rawState().resources.map(({ type }) => type);
  expect([...applied, ...OVER_SSH].sort()).toEqual(Object.keys(released.resource_schemas).sort());

  use(dirname(providerExecutable()));
  await tf.expectEmptyPlan();
  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
}, 600_000);
