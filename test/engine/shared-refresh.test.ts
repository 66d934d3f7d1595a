import { expect, test } from "vitest";
import { inProcess } from "../support/in-process";

const many = (type, count, valuesOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`frostmoln_${type}.n${index}`, valuesOf(index)]));

async function rules(mock) {
  const groups = await mock.seed("securityGroups", { count: 30 });
  const traffic = (port) => ({ direction: "ingress", protocol: "tcp", port_range_min: port, port_range_max: port });
  return many("security_group_rule", 60, (index) => ({
    security_group_id: groups[index % 30].id,
    remote_cidr: "10.0.0.0/8",
    ...traffic(1000 + index),
  }));
}

async function attachments(mock) {
  const [volumes, instances] = [await mock.seed("volumes", { count: 30 }), await mock.seed("instances", { count: 30 })];
  return many("volume_attachment", 30, (index) => ({ volume_id: volumes[index].id, instance_id: instances[index].id }));
}

async function routes(mock) {
  const vpc_id = (await mock.seed("vpcs")).id;
  await mock.seed("subnets", { vpcId: vpc_id, cidrBlock: "10.0.1.0/24" });
  return many("vpc_route", 30, (index) => ({ vpc_id, destination: `192.168.${index}.0/24`, next_hop: "10.0.1.9" }));
}

async function snapshots(mock) {
  const volume_id = (await mock.seed("volumes")).id;
  return many("snapshot", 30, (index) => ({ volume_id, name: `day-${index}` }));
}

// Each count includes the request that signs in.
test.each([
  ["rules", rules, 10, (mock, { id }) => mock.remove("securityGroupRules", id)],
  ["attachments", attachments, 10, (mock, { volume_id }) => mock.patch("volumes", volume_id, { instanceId: null })],
  ["routes", routes, 2, (mock, { vpc_id, destination }) => mock.remove("routes", `${vpc_id}/${destination}`)],
  ["snapshots", snapshots, 3, (mock, { id }) => mock.remove("snapshots", id)],
])("%s are refreshed from a shared list, which still shows one that is gone", async (_, setUp, count, erase) => {
  const { tf, mock, deploy } = await inProcess();
  const configuration = await setUp(mock);
  await deploy(configuration);
  await mock.forgetRequests();
  await tf.expectEmptyPlan();
  expect(await mock.requests()).toHaveLength(count);

  const last = Object.keys(configuration).at(-1);
  await erase(mock, tf.attributes(last));
  expect((await tf.plan()).actions).toEqual({ [last]: "create" });
});

test.each([
  ["leaves the rules out", (groups) => ({ status: 200, body: { securityGroups: groups.map(({ id }) => ({ id })) } })],
  [
    "has rules of another form",
    (groups) => ({ status: 200, body: { securityGroups: groups.map(({ id }) => ({ id, rules: [7] })) } }),
  ],
  ["is refused", () => ({ status: 403 })],
])("no rule leaves state if the list of groups %s", async (_, answer) => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(await rules(mock));
  const reply = answer(await mock.objects("securityGroups"));
  await mock.fault({ method: "GET", path: "/security-groups$", kind: "status", times: "always", ...reply });
  await tf.expectEmptyPlan();
  expect((await mock.control("GET", "/faults"))[0].fired).toBe(1);
});
