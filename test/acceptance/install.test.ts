import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { EXECUTABLE, ROOT } from "../../scripts/paths";
import { version } from "../../src/version";
import { cloud } from "../support/cloud";
import { providerExecutable, scratchDirectory } from "../support/terraform";
import { expectItWorks, run } from "./installed";

/** A repository of the working tree, with nothing built or installed in it. */
async function freshRepository() {
  const repository = scratchDirectory();
  const files = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ":!test"], {
    cwd: ROOT,
  });
  for (const file of files.split("\0").filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, file), join(repository, file));
  }
  const git = (...args) =>
    run("git", ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false", ...args], {
      cwd: repository,
    });
  await git("init", "--quiet");
  await git("add", "--all");
  await git("commit", "--quiet", "--message", "Snapshot");
  return repository;
}

async function installGlobally(source) {
  const prefix = scratchDirectory();
  // Any attempt to compile would fail. Packages come from the cache that installing this checkout has filled.
  const env = { ...process.env, CC: "false", CXX: "false" };
  await run("npm", ["install", "--global", "--prefix", prefix, "--offline", source], { cwd: prefix, env });
  return join(prefix, "bin", EXECUTABLE);
}

test("npm install -g works from the tarball of npm pack", async () => {
  const repository = await freshRepository();
  await run("npm", ["pack", "--offline"], { cwd: repository });
  const executable = await installGlobally(join(repository, `${EXECUTABLE}-${version}.tgz`));
  rmSync(repository, { recursive: true });
  await expectItWorks(executable);
  if (inject("clis").tofu) await expectItWorks(executable, "tofu");
});

test("npm install -g works from a git URL", async () => {
  const repository = await freshRepository();
  const executable = await installGlobally(`git+file://${repository}`);
  rmSync(repository, { recursive: true });
  await expectItWorks(executable);
  // Built elsewhere, it has the same bytes, so one lock file fits both.
  expect(readFileSync(executable).equals(readFileSync(providerExecutable()))).toBe(true);
});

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
