import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../../src/version";
import { codeBlock } from "../docs/code-blocks";
import { cloud, instance, resource, WEB } from "../support/cloud";
import { providerExecutable, scratchDirectory } from "../support/terraform";
import { run } from "./installed";

async function project(settings = {}) {
  const made = await cloud(settings);
  const { tf } = made;
  delete tf.env.TF_CLI_CONFIG_FILE;
  const install = (...args) => run(providerExecutable(), ["install", ...args], { cwd: tf.dir, env: tf.env });
  const requires = (providers) => tf.write("versions.tf", `terraform {\nrequired_providers {\n${providers}\n}\n}\n`);
  return { ...made, install, requires };
}

// A second copy of this provider stands in for the vendor's, at its address and version.
test("--source serves user data to the other provider's machine, then takes it over without a write", async () => {
  const { tf, mock, deploy, install, requires } = await project();
  await install("--as-version", "0.36.2");
  const [, , ...flags] = codeBlock("docs/guides/switching.md", "install --source").trim().split(" ");
  const [line] = /fm = .*/.exec(await install(...flags));
  requires(`frostmoln = { source = "frostmoln/frostmoln", version = "~> 0.36" }\n${line}`);
  await tf.ok("init");
  const userData = 'user_data = provider::fm::cloud_config({ hostname = "web" })';
  const vpc = resource("frostmoln_vpc.main", { name: "main", cidr: "10.0.0.0/16" });
  await deploy(instance({}, userData), vpc);
  expect(tf.attributes(WEB).user_data).toContain("#cloud-config");

  await mock.forgetRequests();
  await deploy(instance({}, `${userData}\nprovider = fm`), vpc);
  expect(await mock.writes()).toEqual([]);
  expect(tf.rawState().resources.map(({ provider }) => provider)).toEqual([
    'provider["example.com/team/fm"]',
    'provider["registry.terraform.io/frostmoln/frostmoln"]',
  ]);
});

test("--as-version replaces the vendor's build of that version by the printed steps, and tells the truth", async () => {
  const { tf, mock, deploy, install, requires } = await project();
  requires('frostmoln = { source = "frostmoln/frostmoln", version = "0.36.2" }');
  tf.write(
    ".terraform.lock.hcl",
    'provider "registry.terraform.io/frostmoln/frostmoln" {\n  version = "0.36.2"\n  hashes = ["h1:AAAA"]\n}\n',
  );
  const advice = await install("--as-version", "0.36.2", "--platform", "darwin_arm64");
  expect(advice).toMatch(/pins another build of 0\.36\.2.*Delete the frostmoln block/s);
  await tf.fails("init", "-upgrade");
  rmSync(join(tf.dir, ".terraform.lock.hcl"));
  const lock = /terraform (providers lock .*)/.exec(advice)[1].replaceAll("'", "");
  expect((await tf.ok(...lock.split(" "))).text).toContain("darwin_arm64");
  await tf.ok("init");
  expect(await install("--as-version", "0.36.2")).not.toContain("pins");

  await deploy(instance());
  expect((await mock.requests())[0].headers["user-agent"]).toContain(`/${version}`);
  expect(await run(/^Installed (.*)/.exec(advice)[1], ["--version"])).toBe(`${version}\n`);
});

test("OpenTofu keeps reading its credentials in the XDG directory, and both CLIs find the provider", async () => {
  const { tf, install } = await project({ cli: "tofu" });
  Object.assign(tf.env, { XDG_CONFIG_HOME: join(tf.home, "config"), TF_LOG: "info" });
  mkdirSync(join(tf.home, "config/opentofu"), { recursive: true });
  writeFileSync(join(tf.home, "config/opentofu/credentials.tfrc.json"), '{"credentials":{"localhost":{"token":"x"}}}');
  await install();
  expect((await tf.ok("init")).text).toContain("credentials.tfrc.json");

  const other = await project();
  other.tf.env.HOME = tf.home;
  await other.tf.ok("init");
  expect(existsSync(join(tf.home, ".terraform.d"))).toBe(false);
  mkdirSync(join(tf.home, ".terraform.d"));
  expect((await tf.ok("version")).text).not.toContain("credentials.tfrc.json");
});

test("Terraform shows a sentence for a missing Node, and for an old one", async () => {
  const { tf, install } = await project();
  await install();
  await tf.ok("init");
  tf.configure(instance());
  const old = join(scratchDirectory(), "old-node.cjs");
  writeFileSync(old, "delete process.getBuiltinModule");
  tf.env.NODE_OPTIONS = `--require ${old}`;
  expect(await tf.fails("validate")).toMatch(/needs Node 20\.19.*put a newer one first on PATH/);
  tf.env.PATH = scratchDirectory();
  expect(await tf.fails("validate")).toContain("there is no node on PATH");
});
