// Times whole Terraform commands beside their baselines, and prints the table of docs/performance.md.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { findCli } from "../../scripts/tools/terraform";
import { baselineBuild } from "./builds";
import { exportTenant } from "./export-rows";
import { backends, secrets, wafRules } from "./growth-rows";
import { hostFleet } from "./host-fleet-rows";
import { endlessList, oversized, rateLimit } from "./limit-rows";
import { dnsRecords, manyResources, memory, mixedRefresh, refresh } from "./plan-rows";
import { scratch } from "./rig";
import { largeFile, smallFiles } from "./ssh-rows";
import { startUp } from "./start-up-rows";
import { tunnel } from "./tunnel-rows";
import { upload } from "./upload-rows";
import { userData } from "./userdata";
import { chain, waits } from "./wait-rows";

/** Each gives rows of the table's five cells, and then whether the row meets its target. */
const BENCHMARKS = {
  startUp,
  manyResources,
  refresh,
  mixedRefresh,
  dnsRecords,
  memory,
  exportTenant,
  secrets,
  wafRules,
  backends,
  rateLimit,
  endlessList,
  oversized,
  waits,
  chain,
  smallFiles,
  largeFile,
  hostFleet,
  tunnel,
  upload,
  userData,
};

const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`.replace(/ {2}\|/g, " |"));

async function main() {
  const only = new RegExp(`^(${process.env.ONLY || ".*"})$`, "i");
  const chosen = Object.entries(BENCHMARKS).filter(([name]) => only.test(name));
  if (chosen.length === 0) throw new Error(`ONLY matches none of ${Object.keys(BENCHMARKS).join(", ")}.`);

  const env = { CHECKPOINT_DISABLE: "1", HOME: scratch };
  const [terraform] = execFileSync(await findCli("newest"), ["version"], { env, encoding: "utf8" }).split("\n");
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, ${terraform}\n`);
  printRow(["Work", "This provider", "Baseline", "Result", "Target"]);
  printRow(Array(5).fill("---"));

  const baseline = await baselineBuild(process.env.BASELINE);
  const durations = [];
  for (const [name, measure] of chosen) {
    const started = performance.now();
    try {
      for (const [work, mine, theirs, result, target, isMet] of await measure(baseline)) {
        printRow([work, mine, theirs, result, isMet ? target : `${target} (**missed**)`]);
      }
    } catch (error) {
      // The others still run, since a whole run takes minutes.
      console.error(`${name} failed:`, error.stdout?.slice(-1000) ?? "", error.message.slice(0, 2000));
      process.exitCode = 1;
    }
    durations.push(`${name} ${Math.round((performance.now() - started) / 1000)} s`);
  }
  console.log(`\nThe benchmarks took: ${durations.join(", ")}.`);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
