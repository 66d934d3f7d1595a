import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { spawnMock } from "../../scripts/mock-process";
import { ROOT } from "../../scripts/paths";
import { sandboxEnvironment } from "../../scripts/sandbox";
import { nullProviderDirectory } from "../../scripts/tools/null-provider";
import { findCli } from "../../scripts/tools/terraform";
import { mockControl } from "../support/mock-control";

export const DIST = join(ROOT, "dist");
export const scratch = mkdtempSync(join(tmpdir(), "frostmoln-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));

export const FROSTMOLN = 'terraform {\nrequired_providers {\nfrostmoln = { source = "frostmoln/frostmoln" }\n}\n}\n';

/** A directory with this configuration. `time` runs a whole Terraform command, and gives its seconds and output. */
export async function project(hcl, { provider = DIST, env = {} } = {}) {
  const terraform = await findCli("newest");
  const dir = mkdtempSync(join(scratch, "p-"));
  const overrides = { "frostmoln/frostmoln": provider, "hashicorp/null": nullProviderDirectory() };
  const environment = {
    ...sandboxEnvironment(join(dir, "home"), overrides),
    XDG_CACHE_HOME: join(scratch, "cache"),
    ...env,
  };
  const cwd = join(dir, "work");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "main.tf"), hcl);
  const statePath = join(cwd, "terraform.tfstate");
  return {
    cwd,
    env: environment,
    statePath,
    state: () => JSON.parse(readFileSync(statePath, "utf8")),
    async time(command, moreEnv = {}) {
      const started = performance.now();
      const options = { cwd, env: { ...environment, ...moreEnv }, maxBuffer: 2 ** 28 };
      const { stdout } = await promisify(execFile)(terraform, [...command.split(" "), "-no-color"], options);
      return { seconds: (performance.now() - started) / 1000, stdout };
    },
  };
}

/** Runs a command that must fail, and gives its errors on one line. */
export const errorsOf = (made, command) =>
  made.time(command).then(
    () => Promise.reject(new Error(`terraform ${command} did not fail.`)),
    ({ stderr }) => stderr.replace(/\s+/g, " "),
  );

/** Times a command of a project, or runs it with `run`, and measures the provider's processes in it. */
export async function usageOf(made, command, run = (_, same) => made.time(same)) {
  const probe = join(made.cwd, "probe.cjs");
  writeFileSync(
    probe,
    'process.on("exit", () => require("fs").appendFileSync(process.env.USAGE, JSON.stringify(process.resourceUsage()) + "\\n"))',
  );
  const NODE_OPTIONS = `${made.env.NODE_OPTIONS ?? ""} --require ${probe}`;
  Object.assign(made.env, { NODE_OPTIONS, USAGE: join(made.cwd, "usage") });
  const result = await run(made, command);
  const usage = readFileSync(made.env.USAGE, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return {
    result,
    peakMib: Math.max(...usage.map(({ maxRSS }) => maxRSS)) / 1024,
    cpuMs: usage.reduce((sum, { userCPUTime, systemCPUTime }) => sum + userCPUTime + systemCPUTime, 0) / 1000,
  };
}

/** The mock in a process of its own, as a user would run it. */
export async function withMock(work) {
  const { env, stop } = await spawnMock(0);
  try {
    return await work({ env, ...mockControl(env.FROSTMOLN_API_ENDPOINT.replace(/api$/, "_mock")) });
  } finally {
    stop();
  }
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Median seconds of each contender. They take turns, so that a slow spell of the machine hits them alike. */
export async function race(rounds, ...contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of contenders.entries()) times[index].push((await run()).seconds);
  }
  return times.map(median);
}

/** The median of three runs of ours, and one run of a slow baseline that mostly waits for the network. */
export async function raceSlowBaseline(ours, baseline) {
  const [first, theirs, ...others] = [await ours(), await baseline(), await ours(), await ours()];
  return [median([first, ...others].map((run) => run.seconds)), theirs.seconds];
}

export const seconds = (value) => `${value.toFixed(2)} s`;
export const times = (value) => `${value.toFixed(2)}×`;
export const percent = (share) => `${(share * 100).toFixed(1)}%`;

export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;

/** A row whose target, if it has one, is to take at most `limit` times as long as the baseline. */
export const ratioRow = (work, mine, name, theirs, limit = undefined) => [
  work,
  seconds(mine),
  `${name}: ${seconds(theirs)}`,
  `${times(mine / theirs)} its time`,
  limit ? `${limit}×` : "",
  !limit || mine <= limit * theirs,
];
