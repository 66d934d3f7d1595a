// The export command, on a tenant of many types whose API is far away.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { EXECUTABLE } from "../../scripts/paths";
import { DIST, FROSTMOLN, project, seconds, usageOf, withMock } from "./rig";

const OBJECTS = 5000;
const LATENCY_MS = 100;
const TEAMS = 50;

/** One team's 100 objects. */
async function seedTeam(mock, name) {
  const tags = { team: name };
  const { id: vpcId } = await mock.seed("vpcs", { name, tags });
  const { id: subnetId } = await mock.seed("subnets", { name, vpcId, cidrBlock: "10.0.1.0/24", tags });
  const groups = await mock.seed("securityGroups", { name, vpcId, tags, count: 3 });
  for (const [index, port] of [22, 80, 443, 5432, 6379, 8080, 8443, 9090, 9100].entries()) {
    const traffic = { direction: "ingress", protocol: "tcp", portRangeMin: port, portRangeMax: port };
    await mock.seed("securityGroupRules", {
      securityGroupId: groups[index % 3].id,
      ...traffic,
      remoteIpPrefix: "10.0.0.0/8",
    });
  }
  const securityGroupIds = [groups[0].id];
  const machines = await mock.seed("instances", { name, vpcId, subnetId, securityGroupIds, tags, count: 30 });
  await mock.seed("volumes", { name, metadata: tags, count: 20 });
  await mock.seed("publicIps", { instanceId: machines[0].id, tags });
  await mock.seed("buckets", { name, tags, count: 2 });
  await mock.seed("secrets", { name, tags, count: 5 });
  const { id: loadBalancerId } = await mock.seed("loadBalancers", { name, vpcId, subnetId, tags });
  const { id: poolId } = await mock.seed("lbPools", { loadBalancerId });
  for (const { privateIps } of machines.slice(0, 4)) await mock.seed("lbMembers", { poolId, address: privateIps[0] });
  const { id: zoneId } = await mock.seed("dnsZones", { name: `${name}.example.`, tags });
  await mock.seed("dnsRecords", { zoneId, name: "www", count: 20 });
}

export const exportTenant = () =>
  withMock(async (mock) => {
    for (let team = 0; team < TEAMS; team++) await seedTeam(mock, `team-${team}`);
    await mock.set({ latency: LATENCY_MS, pageSize: 100 });
    const made = await project(FROSTMOLN, { env: mock.env });
    const { result, peakMib } = await usageOf(made, "export", async ({ cwd, env }) => {
      const started = performance.now();
      const { stdout } = await promisify(execFile)(join(DIST, EXECUTABLE), ["export", "out"], { cwd, env });
      return { taken: (performance.now() - started) / 1000, written: Number(/Wrote (\d+)/.exec(stdout)[1]) };
    });
    if (result.written < OBJECTS) throw new Error(`Only ${result.written} objects were exported.`);
    return [
      [
        `\`export\`, ${OBJECTS.toLocaleString("en")} objects at ${LATENCY_MS} ms of latency`,
        `${seconds(result.taken)}, ${peakMib.toFixed(0)} MiB`,
        "",
        "",
        "30 s, 250 MiB",
        result.taken < 30 && peakMib < 250,
      ],
    ];
  });
