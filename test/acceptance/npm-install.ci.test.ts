// Only in CI: each test installs all dependencies and builds the provider again, which is slow.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { EXECUTABLE, ROOT } from "../../scripts/paths";
import { codeBlock, readPage } from "../docs/code-blocks";
import { providerExecutable, scratchDirectory, workspace } from "../support/terraform";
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

/** A user's shell, in which npm installs into a directory of the test's own. */
async function userShell(tf) {
  const prefix = scratchDirectory();
  symlinkSync(inject("clis").default, join(prefix, "terraform"));
  delete tf.env.TF_CLI_CONFIG_FILE;
  // Packages come from the cache that installing this checkout has filled.
  const configured = async (name) => (await run("npm", ["config", "get", name])).trim();
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /^npm_config_registry$/i.test(name))),
    ...tf.env,
    PATH: [join(prefix, "bin"), prefix, tf.env.PATH].join(delimiter),
    npm_config_cache: await configured("cache"),
    npm_config_userconfig: await configured("userconfig"),
    npm_config_offline: "true",
    npm_config_prefix: prefix,
    // Any attempt to compile would fail.
    CC: "false",
    CXX: "false",
    TF_CLI_ARGS: "-no-color",
    TF_CLI_ARGS_apply: "-auto-approve",
  };
  const shell = (script, cwd = tf.dir) => run("bash", ["-ec", script], { cwd, env });
  return { shell, env, executable: join(prefix, "bin", EXECUTABLE) };
}

test("the README's commands install the provider, apply its example to the mock, and check it", SLOW, async () => {
  const tf = workspace();
  const { shell, env, executable } = await userShell(tf);
  const repository = await freshRepository();
  expect(await shell(codeBlock("README.md", "npm install -g"), repository)).toContain("now find frostmoln/frostmoln");
  const [, tarball] = /`npm install -g (\S+\.tgz)`/.exec(readPage("docs/guides/installing.md"));
  expect(existsSync(join(repository, tarball))).toBe(true);
  rmSync(repository, { recursive: true });

  // The mock takes a free port in place of 8080.
  const [startMock, ...steps] = codeBlock("README.md", "mock --port 8080 &").split("\n");
  const mock = spawn("bash", ["-c", `exec ${startMock.replace("8080 &", "0")}`], { env });
  onTestFinished(() => void mock.kill());
  const [, port] = /127\.0\.0\.1:(\d+)/.exec(await once(mock.stdout, "data"));
  rmSync(join(tf.dir, "versions.tf"));
  tf.configure(codeBlock("README.md", "required_providers"));
  const printed = await shell(steps.join("\n").replace("8080", port) + codeBlock("README.md", "FROSTMOLN_READ_ONLY"));
  expect(printed).toMatch(/Resources: 1 added.*frostmoln_instance +fits.*No changes.*Resources: 0 added/s);

  await expectItWorks(executable, "tofu");
});

test("npm install -g works from a git URL", SLOW, async () => {
  const { shell, executable } = await userShell(workspace());
  const repository = await freshRepository();
  const [, command] = /`(npm install -g git\+URL)`/.exec(readPage("docs/guides/installing.md"));
  await shell(command.replace("URL", `file://${repository}`));
  rmSync(repository, { recursive: true });
  await expectItWorks(executable);
  // Built elsewhere, it has the same bytes, so one lock file fits both.
  expect(readFileSync(executable).equals(readFileSync(providerExecutable()))).toBe(true);
});
