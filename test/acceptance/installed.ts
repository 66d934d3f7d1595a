import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { cloud } from "../support/cloud";
import { WITH_TLS } from "../support/terraform";

export const run = async (program, args, options = {}) => (await promisify(execFile)(program, args, options)).stdout;

/** As a user would: no CLI configuration, `install`, then plain init and apply. */
export async function expectItWorks(executable, cli = "default", env = {}) {
  const { tf, mock } = await cloud({ cli });
  delete tf.env.TF_CLI_CONFIG_FILE;
  Object.assign(tf.env, WITH_TLS, env);
  rmSync(join(tf.dir, "versions.tf"));
  tf.copy("examples/quickstart");
  expect(await run(executable, ["install"], { cwd: tf.dir, env: tf.env })).toContain("now find frostmoln/frostmoln");
  await tf.ok("init");
  await tf.apply();
  expect(await mock.objects("instances")).toMatchObject([{ privateIps: [tf.output("address")] }]);
  // The lock file's hash still fits, so nothing was written into the package.
  await tf.ok("init", "-lockfile=readonly");
}
