// Times whole Terraform commands beside their baselines, and prints a Markdown table. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { findCli } from "../../scripts/tools/terraform";
import { baselineBuild } from "./builds";
import { manyResources, memory, mixedRefresh, refresh } from "./plan-rows";
import { scratch, seconds } from "./rig";
import { largeFile, smallFiles } from "./ssh-rows";
import { startUp } from "./start-up-rows";
import { tunnel } from "./tunnel-rows";
import { upload } from "./upload-rows";
import { benchUserData } from "./userdata";
import { chain, waits } from "./wait-rows";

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
    mixedRefresh,
    waits,
    chain,
    smallFiles,
    largeFile,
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
