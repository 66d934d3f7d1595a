import { fleet, fleetConfiguration } from "./fleet";
import { percent, project, race, seconds, times, usageOf, withMock } from "./rig";

// With -detailed-exitcode, a plan that is not empty fails the benchmark.
const PLAN = "plan -detailed-exitcode";

export async function startUp() {
  const [ours, go] = [await project(fleetConfiguration(1)), await project('resource "null_resource" "it" {}')];
  const contenders = [() => ours.time("plan"), () => go.time("plan")];
  // The first launches fill the code cache.
  await race(4, ...contenders);
  const [mine, theirs] = await race(31, ...contenders);
  const result = `${times(mine / theirs)} its time`;
  return [
    [
      "`plan`, one resource",
      seconds(mine),
      `hashicorp/null: ${seconds(theirs)}`,
      result,
      "at most 2×",
      mine <= 2 * theirs,
    ],
  ];
}

export const manyResources = () =>
  withMock(async (mock) => {
    const ours = await fleet(mock, 1000);
    // An instance's unset attributes travel and are stored like the others, so both counts are measured.
    const values = Object.values(ours.state().resources[0].instances[0].attributes);
    const counts = [values.length, values.filter((value) => value !== null).length];
    const projects = [ours];
    for (const count of counts) {
      const triggers = Array.from({ length: count }, (_, index) => `key${index} = "value-\${count.index}"`).join("\n");
      projects.push(await project(`resource "null_resource" "it" {\ncount = 1000\ntriggers = {\n${triggers}\n}\n}`));
      await projects.at(-1).time("apply -auto-approve");
    }
    const [mine, ...others] = await race(7, ...projects.map((made) => () => made.time(`${PLAN} -refresh=false`)));
    return others.map((theirs, index) => [
      "`plan -refresh=false`, 1,000 instances",
      seconds(mine),
      `null_resource with ${counts[index]} triggers, one for each ${["attribute", "value that is set"][index]}: ${seconds(theirs)}`,
      `${times(mine / theirs)} its time`,
      "at most 1×",
      mine <= theirs,
    ]);
  });

/** Each contender has a tenant to itself, paged at 100. */
function refreshOf(provider, withGroups, work) {
  return withMock(async (mock) => {
    const group = withGroups ? await mock.control("POST", "/objects/securityGroups?idFormat=uuid", {}) : undefined;
    const made = await fleet(mock, 500, { groupId: group?.id, provider });
    await mock.set({ latency: 100, pageSize: 100 });
    const run = () => mock.forgetRequests().then(() => made.time(PLAN));
    return work({ run, requests: async () => (await mock.requests()).length });
  });
}

export async function refresh(baseline) {
  const rows = [];
  for (const [withGroups, speedUp, share] of [
    [true, 1.6, 0.55],
    [false, 2, 0.05],
  ]) {
    const row = await refreshOf(undefined, withGroups, (ours) =>
      refreshOf(baseline.directory, withGroups, async (other) => {
        const [mine, theirs] = await race(3, ours.run, other.run);
        const [sent, theySent] = [await ours.requests(), await other.requests()];
        return [
          `\`plan\`, 500 instances ${withGroups ? "with" : "without"} groups, 100 ms latency`,
          `${seconds(mine)}, ${sent} requests`,
          `${baseline.name}: ${seconds(theirs)}, ${theySent} requests`,
          `${times(theirs / mine)} faster, ${percent(sent / theySent)} of the requests`,
          `${speedUp}×, ${percent(share)}`,
          theirs / mine >= speedUp && sent / theySent <= share,
        ];
      }),
    );
    rows.push(row);
  }
  return rows;
}

export async function memory() {
  const rows = [];
  for (const [count, limit] of [
    [1000, 150],
    [10_000, 300],
  ]) {
    const { peakMib: peak, cpuMs } = await withMock(async (mock) => usageOf(await fleet(mock, count), PLAN));
    const work = `Provider's memory and CPU in a \`plan\` of ${count.toLocaleString("en")} instances`;
    rows.push([
      work,
      `${peak.toFixed(0)} MiB, ${seconds(cpuMs / 1000)}`,
      "",
      `${(cpuMs / count).toFixed(1)} ms of CPU each`,
      `under ${limit} MiB`,
      peak < limit,
    ]);
  }
  return rows;
}
