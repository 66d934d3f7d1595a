// Only in CI: each test installs all dependencies and builds the provider again, which is slow.
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { EXECUTABLE, ROOT } from "../../scripts/paths";
import { version } from "../../src/version";
import { providerExecutable, scratchDirectory } from "../support/terraform";
import { expectItWorks, run } from "./installed";

// A build takes two minutes beside the other tests, too close to the usual limit.
const SLOW = { timeout: 360_000 };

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

test("npm install -g works from the tarball of npm pack", SLOW, async () => {
  const repository = await freshRepository();
  await run("npm", ["pack", "--offline"], { cwd: repository });
  const executable = await installGlobally(join(repository, `${EXECUTABLE}-${version}.tgz`));
  rmSync(repository, { recursive: true });
  await expectItWorks(executable);
  if (inject("clis").tofu) await expectItWorks(executable, "tofu");
});

test("npm install -g works from a git URL", SLOW, async () => {
  const repository = await freshRepository();
  const executable = await installGlobally(`git+file://${repository}`);
  rmSync(repository, { recursive: true });
  await expectItWorks(executable);
  // Built elsewhere, it has the same bytes, so one lock file fits both.
  expect(readFileSync(executable).equals(readFileSync(providerExecutable()))).toBe(true);
});
