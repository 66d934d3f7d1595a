import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../../src/version";
import { cloud } from "../support/cloud";
import { providerExecutable } from "../support/terraform";
import { run } from "./installed";

test("install leaves the CLI configuration alone, and gives steps that switch a project from the vendor's build", async () => {
  const { tf } = await cloud();
  delete tf.env.TF_CLI_CONFIG_FILE;
  const install = (...args) => run(providerExecutable(), ["install", ...args], { cwd: tf.dir, env: tf.env });
  const pin =
    'provider "registry.terraform.io/frostmoln/frostmoln" {\r\n  version = "0.36.2"\r\n  hashes  = ["h1:AAAA"]\r\n}\r\n';
  tf.write(".terraform.lock.hcl", pin);
  expect(await install()).toMatch(
    /pins version 0\.36\.2.*terraform init -upgrade.*To go back.*before-switch\.tfstate/s,
  );
  await tf.fails("init");
  expect((await tf.ok("init", "-upgrade")).text).toContain(`Installed frostmoln/frostmoln v${version}`);

  const configuration = join(tf.home, ".terraformrc");
  const advice = await install("--dir", 'my "mirror"');
  expect(existsSync(configuration)).toBe(false);
  const block = /^provider_installation \{.*^\}/ms.exec(advice)[0];
  writeFileSync(configuration, block);
  rmSync(join(tf.home, ".terraform.d"), { recursive: true });
  rmSync(join(tf.dir, ".terraform"), { recursive: true });
  await tf.ok("init");
  expect(await install()).toContain("The file was not changed");
  expect(readFileSync(configuration, "utf8")).toBe(block);
});
