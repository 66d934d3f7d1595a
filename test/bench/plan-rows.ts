import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { oneByOneBuild } from "./builds";
import { fleet, zoneWithRecords } from "./fleet";
import { FROSTMOLN, percent, project, race, raceSlowBaseline, seconds, times, usageOf, withMock } from "./rig";

// With -detailed-exitcode, a plan that is not empty fails the benchmark.
const PLAN = "plan -detailed-exitcode";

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
    const [mine, ...others] = await race(3, ...projects.map((made) => () => made.time(`${PLAN} -refresh=false`)));
    return others.map((theirs, index) => [
      "`plan -refresh=false`, 1,000 instances",
      seconds(mine),
      `\`null_resource\` with ${counts[index]} triggers, one for each ${["attribute", "value that is set"][index]}: ${seconds(theirs)}`,
      `${times(mine / theirs)} its time`,
      "1×",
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
        const [mine, theirs] = await raceSlowBaseline(ours.run, other.run);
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

/** Applies a configuration, and then plans it with 100 ms of latency, with this provider and with a request for each. */
async function refreshBesideOneByOne(mock, configuration) {
  const ours = await project(FROSTMOLN + configuration, { env: mock.env });
  const other = await project(FROSTMOLN + configuration, { env: mock.env, provider: await oneByOneBuild() });
  await mock.set({ operationTime: 0 });
  await ours.time("apply -auto-approve -parallelism=50");
  copyFileSync(ours.statePath, other.statePath);
  await mock.set({ latency: 100, pageSize: 100 });

  const requests = new Map();
  const contender = (made) => async () => {
    await mock.forgetRequests();
    const result = await made.time(PLAN);
    requests.set(made, (await mock.requests()).length);
    return result;
  };
  const [mine, theirs] = await raceSlowBaseline(contender(ours), contender(other));
  const [sent, theySent] = [requests.get(ours), requests.get(other)];
  const cells = [
    `${seconds(mine)}, ${sent} requests`,
    `One request for each: ${seconds(theirs)}, ${theySent} requests`,
  ];
  return { mine, theirs, sent, theySent, cells, resources: ours.state().resources };
}

export const mixedRefresh = () =>
  withMock(async (mock) => {
    const estate = readFileSync(join(import.meta.dirname, "estate.tf"), "utf8");
    const { mine, theirs, sent, theySent, cells, resources } = await refreshBesideOneByOne(mock, estate);
    const count = resources.flatMap(({ instances }) => instances).length.toLocaleString("en");
    const types = new Set(resources.map(({ type }) => type)).size;
    return [
      [
        `\`plan\`, [${count} objects of ${types} types](../test/bench/estate.tf), 100 ms latency`,
        ...cells,
        `${times(theirs / mine)} faster, ${percent(sent / theySent)} of the requests`,
        "2×, 25%",
        theirs >= 2 * mine && sent <= theySent / 4,
      ],
    ];
  });

const SOME_DESCRIBED = `comment = count.index % 10 == 0 ? "Web" : null
  tags    = count.index % 10 == 0 ? { team = "web" } : null`;

const describedRecords = () =>
  withMock(async (mock) => {
    const { mine, theirs, sent, cells } = await refreshBesideOneByOne(mock, zoneWithRecords(500, SOME_DESCRIBED));
    const work = "`plan`, 500 DNS records, a tenth of them with a comment and tags, 100 ms latency";
    const isMet = mine <= 0.55 * theirs && sent <= 30;
    return [work, ...cells, `${times(mine / theirs)} its time`, "0.55×, 30 requests", isMet];
  });

/** Their list is never seen to carry a comment or tags, so it cannot show that nobody has added any. */
const plainRecords = () =>
  withMock(async (mock) => {
    const made = await project(FROSTMOLN + zoneWithRecords(500), { env: mock.env });
    await made.time("apply -auto-approve -parallelism=50");
    await mock.set({ pageSize: 100 });
    await mock.forgetRequests();
    await made.time(PLAN);
    const sent = (await mock.requests()).length;
    return ["The same where none has a comment or tags", `${sent} requests`, "", "", "30 requests", sent <= 30];
  });

export const dnsRecords = async () => [await describedRecords(), await plainRecords()];

export async function memory() {
  const rows = [];
  for (const [count, limit] of [
    [1000, 150],
    [10_000, 213],
  ]) {
    const { peakMib: peak, cpuMs } = await withMock(async (mock) => usageOf(await fleet(mock, count), PLAN));
    const work = `Provider's memory and CPU in a \`plan\` of ${count.toLocaleString("en")} instances`;
    rows.push([
      work,
      `${peak.toFixed(0)} MiB, ${seconds(cpuMs / 1000)}`,
      "",
      `${(cpuMs / count).toFixed(1)} ms of CPU each`,
      `${limit} MiB`,
      peak <= limit,
    ]);
  }
  return rows;
}
