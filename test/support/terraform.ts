import { spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, inject } from "vitest";
import { EXECUTABLE, ROOT } from "../../scripts/paths";
import { sandboxEnvironment } from "../../scripts/sandbox";
import { startProvider } from "./running-provider";

export const REQUIRED_PROVIDERS = `terraform {
  required_providers {
    frostmoln = { source = "frostmoln/frostmoln" }
  }
}
`;

export const providerExecutable = () => join(inject("scratch"), "dist", EXECUTABLE);
/** A new directory that is removed when the whole run ends. */
export const scratchDirectory = () => mkdtempSync(join(inject("scratch"), "t-"));

/** Both save CPU time in each command. TLS alone is a fifth of a short one. */
export const CHEAP_COMMANDS = { GOGC: "400", TF_DISABLE_PLUGIN_TLS: "1" };
/** Between Terraform and the provider, as users have it. */
export const WITH_TLS = { TF_DISABLE_PLUGIN_TLS: "" };

let keepsProviderRunning = false;
/**
 * In the calling file, a workspace's commands attach to one provider process, which costs about half as much.
 * It is for tests of what types do with the API. Aliases do not work, and `start` still launches the provider.
 */
export function keepProviderRunning() {
  beforeAll(() => {
    keepsProviderRunning = true;
  });
  afterAll(() => {
    keepsProviderRunning = false;
  });
}

/**
 * A directory in which the real Terraform runs against the built provider.
 * `cli` is "default" or "modern" (1.14 or later), and in CI also "1.10", "1.11" or "tofu".
 * `providers` maps the source addresses of other providers to their directories.
 */
export function workspace({ cli = "default", env = {}, providers = {} } = {}) {
  const root = scratchDirectory();
  const dir = join(root, "work");
  const home = join(root, "home");
  const environment = {
    ...sandboxEnvironment(home, { "frostmoln/frostmoln": dirname(providerExecutable()), ...providers }),
    XDG_CACHE_HOME: join(inject("scratch"), "cache"),
    ...CHEAP_COMMANDS,
    ...env,
  };

  function write(path, content) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  write("versions.tf", REQUIRED_PROVIDERS);

  /** In `done`, `text` is all output with Terraform's line wrapping undone. */
  function spawnCli(args, attachment = {}) {
    const cliEnv = { TF_CLI_ARGS: "-no-color", ...environment, ...attachment };
    const child = spawn(inject("clis")[cli], args, {
      cwd: dir,
      env: cliEnv,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const chunks = { stdout: [], stderr: [] };
    for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => chunks[name].push(chunk));
    const done = new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code) => {
        const [stdout, stderr] = [chunks.stdout, chunks.stderr].map((all) => Buffer.concat(all).toString());
        resolve({ code, stdout, stderr, text: `${stdout} ${stderr}`.replace(/\s+/g, " ") });
      });
    });
    // Ctrl-C in a terminal signals the whole process group.
    return { child, done, interrupt: () => process.kill(-child.pid, "SIGINT") };
  }
  const start = (...args) => spawnCli(args);

  // A provider reads its environment once, so each environment has a process of its own.
  const attachments = {};
  async function run(...args) {
    // Terraform shows the log only of a provider that it has launched.
    const wantsLog = environment.TF_LOG || environment.TF_LOG_PROVIDER;
    if (!keepsProviderRunning || wantsLog) return start(...args).done;
    const key = JSON.stringify(environment);
    attachments[key] ??= startProvider(providerExecutable(), dir, environment);
    return spawnCli(args, await attachments[key]).done;
  }

  async function ok(...args) {
    const result = await run(...args);
    expect(result.code, `terraform ${args.join(" ")}\n${result.stdout}\n${result.stderr}`).toBe(0);
    return result;
  }

  /** Expects a failure with a diagnostic, not a crash, and returns its text. */
  async function fails(command, ...args) {
    const approve = command === "apply" || command === "destroy" ? ["-auto-approve"] : [];
    const { code, text } = await run(command, ...approve, ...args);
    expect(code, text).toBe(1);
    expect(text).not.toMatch(
      /Plugin did not respond|Plugin error|Provider produced|Provider returned|bug in the provider/,
    );
    expect(text).not.toMatch(/\bat \S+ \(\S+:\d+:\d+\)/);
    return text;
  }

  /** `actions` maps each address that would change to "create", "update", "delete" or "replace". */
  async function plan(...args) {
    const { stdout } = await ok("plan", "-json", ...args);
    const events = stdout
      .split("\n")
      .filter((line) => line.startsWith("{"))
      .map((line) => JSON.parse(line));
    const changes = events.filter(({ type }) => type === "planned_change").map(({ change }) => change);
    const warnings = events
      .filter(({ type, diagnostic }) => type === "diagnostic" && !/development overrides/.test(diagnostic.summary))
      .map(({ diagnostic }) => `${diagnostic.summary}: ${diagnostic.detail}`);
    return { actions: Object.fromEntries(changes.map(({ resource, action }) => [resource.addr, action])), warnings };
  }

  /** One object's change in full: `before`, `after`, `after_unknown` and so on. */
  async function plannedChange(address, ...args) {
    await ok("plan", "-out=saved.tfplan", ...args);
    const { resource_changes } = JSON.parse((await ok("show", "-json", "saved.tfplan")).stdout);
    return resource_changes.find((change) => change.address === address).change;
  }

  const statePath = join(dir, "terraform.tfstate");
  const stateText = () => (existsSync(statePath) ? readFileSync(statePath, "utf8") : "");
  const rawState = () => JSON.parse(stateText() || '{ "resources": [], "outputs": {} }');

  /** Stored instances by address, each with its `attributes`, `status` and `private`. */
  const instances = () =>
    Object.fromEntries(
      rawState().resources.flatMap(({ mode, type, name, instances }) =>
        instances.map((instance) => {
          const index = "index_key" in instance ? `[${JSON.stringify(instance.index_key)}]` : "";
          return [`${mode === "data" ? "data." : ""}${type}.${name}${index}`, instance];
        }),
      ),
    );

  return {
    dir,
    home,
    /** Changes to this apply to later commands. */
    env: environment,
    write,
    /** Replaces main.tf. */
    configure: (hcl) => write("main.tf", hcl),
    /** Copies a directory of the repository here, such as "examples/demo". */
    copy: (path) => cpSync(join(ROOT, path), dir, { recursive: true }),
    start,
    run,
    ok,
    fails,
    plan,
    plannedChange,
    expectEmptyPlan: async (...args) => expect((await plan(...args)).actions).toEqual({}),
    apply: (...args) => ok("apply", "-auto-approve", ...args),
    destroy: (...args) => ok("destroy", "-auto-approve", ...args),
    stateText,
    rawState,
    instances,
    attributes: (address) => instances()[address]?.attributes,
    output: (name) => rawState().outputs[name]?.value,
  };
}
