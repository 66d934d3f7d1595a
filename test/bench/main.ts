// Times whole Terraform commands beside their baselines, and prints a Markdown table. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { bundle } from "../../scripts/bundle";
import { EXECUTABLE } from "../../scripts/paths";
import { findCli } from "../../scripts/tools/terraform";
import { manyResources, memory, refresh, startUp } from "./plan-rows";
import { scratch, seconds } from "./rig";
import { files } from "./ssh-rows";
import { tunnel } from "./tunnel-rows";
import { upload } from "./upload-rows";
import { benchUserData } from "./userdata";
import { waits } from "./wait-rows";

async function baselineBuild(given) {
  const directory = join(scratch, "baseline");
  mkdirSync(directory);
  if (given) symlinkSync(resolve(given), join(directory, EXECUTABLE));
  else await bundle(directory, "test/bench/one-by-one-provider.ts");
  return { directory, isGiven: Boolean(given), name: given ? "the given build" : "one request at a time" };
}

const userData = async () =>
  (await benchUserData()).map((row) => [
    `User data: ${row.work}`,
    seconds(row.seconds),
    "",
    "",
    "under 1 s",
    row.seconds < 1,
  ]);

async function main() {
  const env = { CHECKPOINT_DISABLE: "1", HOME: scratch };
  const [terraform] = execFileSync(await findCli("newest"), ["version"], { env, encoding: "utf8" }).split("\n");
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, ${terraform}\n`);
  console.log("| Work | This provider | Baseline | Result | Target | Met |\n| --- | --- | --- | --- | --- | --- |");
  const baseline = await baselineBuild(process.env.BASELINE);
  for (const [name, measure] of Object.entries({
    startUp,
    manyResources,
    refresh,
    waits,
    files,
    tunnel,
    upload,
    userData,
    memory,
  })) {
    if (!new RegExp(process.env.ONLY ?? "", "i").test(name)) continue;
    for (const row of await measure(baseline))
      console.log(`| ${row.slice(0, -1).join(" | ")} | ${row.at(-1) ? "yes" : "NO"} |`);
  }
}

main().catch((error) => {
  console.error(error.stdout?.slice(-2000) ?? "", error.message);
  process.exit(1);
});
