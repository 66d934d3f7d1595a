import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import { expect, inject, test } from "vitest";
import { EXECUTABLE, ROOT } from "../../scripts/paths";
import { platformName } from "../../src/cli/install-command";
import { version } from "../../src/version";
import { cloud } from "../support/cloud";
import { providerExecutable, scratchDirectory } from "../support/terraform";

const run = async (program, args, options = {}) => (await promisify(execFile)(program, args, options)).stdout;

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
  // Any attempt to compile would fail.
  const env = { ...process.env, CC: "false", CXX: "false" };
  await run("npm", ["install", "--global", "--prefix", prefix, "--prefer-offline", source], { cwd: prefix, env });
  return join(prefix, "bin", EXECUTABLE);
}

/** As a user would: no CLI configuration, `install`, then plain init and apply. */
async function expectItWorks(executable, cli = "default", env = {}) {
  const { tf, mock } = await cloud({ cli });
  delete tf.env.TF_CLI_CONFIG_FILE;
  Object.assign(tf.env, env);
  rmSync(join(tf.dir, "versions.tf"));
  tf.copy("examples/quickstart");
  expect(await run(executable, ["install"], { cwd: tf.dir, env: tf.env })).toContain("now find frostmoln/frostmoln");
  await tf.ok("init");
  await tf.apply();
  expect(await mock.objects("instances")).toMatchObject([{ privateIps: [tf.output("address")] }]);
  // The lock file's hash still fits, so nothing was written into the package.
  await tf.ok("init", "-lockfile=readonly");
}

test("npm install -g works from the tarball of npm pack", async () => {
  const repository = await freshRepository();
  await run("npm", ["pack", "--prefer-offline"], { cwd: repository });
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
});

test("the release is packed as a registry expects, and needs no Node", async () => {
  const directory = scratchDirectory();
  await run(join(ROOT, "node_modules/.bin/tsx"), ["scripts/release.ts", directory, dirname(providerExecutable())], {
    cwd: ROOT,
  });
  const [sums, zip, manifest] = ["SHA256SUMS", `${platformName}.zip`, "manifest.json"].map(
    (end) => `${EXECUTABLE}_${version}_${end}`,
  );
  expect(readdirSync(directory).sort()).toEqual([sums, zip, manifest].sort());
  const read = (name) => readFileSync(join(directory, name));
  expect(String(read(sums))).toBe(
    [zip, manifest].map((name) => `${createHash("sha256").update(read(name)).digest("hex")}  ${name}\n`).join(""),
  );
  expect(JSON.parse(read(manifest)).metadata.protocol_versions).toEqual(["6.0"]);

  const executable = join(scratchDirectory(), EXECUTABLE);
  writeFileSync(executable, unzipSync(read(zip))[`${EXECUTABLE}_v${version}`], { mode: 0o755 });
  await expectItWorks(executable, "default", { PATH: scratchDirectory() });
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
