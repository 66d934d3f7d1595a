import { expect, test } from "vitest";
import { inProcess, seedNetwork, UBUNTU } from "../support/in-process";

const GATEWAY = "frostmoln_gateway.main";

/** A gateway, and a public IP in its VPC. No reference leads from one to the other. */
async function gatewayAndAddress() {
  const world = await inProcess();
  const { vpc, seedInstance } = await seedNetwork(world.mock);
  const [ours, theirs] = await seedInstance({ count: 2 });
  const gateway = { vpc_id: vpc.id, mode: "public_ip", acknowledge_connectivity_loss: true };
  await world.deploy({ [GATEWAY]: gateway });
  await world.deploy({
    [GATEWAY]: gateway,
    "frostmoln_public_ip.web": { instance_id: ours.id, acknowledge_address_loss: true },
  });
  return { ...world, theirs };
}

const gatewayDeletes = async (mock) => (await mock.writes()).filter((write) => write.startsWith("DELETE /gateways"));

test("a gateway waits for the public IP that the same destroy removes, however long that takes", async () => {
  const { tf, mock } = await gatewayAndAddress();
  await mock.set({ operationTime: 60_000 });
  await mock.forgetRequests();
  await tf.destroy();
  expect([await mock.objects("gateways"), tf.instances()]).toEqual([[], {}]);
  expect(await gatewayDeletes(mock)).toHaveLength(2);
});

test("it fails soon after the other deletes have ended, and stays in state", async () => {
  const { tf, mock, theirs } = await gatewayAndAddress();
  await mock.seed("publicIps", { instanceId: theirs.id });
  await mock.set({ operationTime: 20_000 });
  const alone = await tf.run("destroy");
  expect(alone.errors).toEqual([expect.stringContaining("GATEWAY_IN_USE")]);
  expect(Object.keys(tf.instances())).toEqual([GATEWAY]);
  expect(alone.elapsed).toBeLessThan(60_000);

  await mock.forgetRequests();
  expect((await tf.run("destroy")).elapsed).toBeLessThan(2000);
  expect(await gatewayDeletes(mock)).toHaveLength(1);
});

test("Ctrl-C ends the wait", async () => {
  const { tf, mock } = await gatewayAndAddress();
  await mock.set({ operationTime: 60_000 });
  mock.when({ method: "DELETE", path: "/gateways/", afterEffect: true }, () => void setTimeout(tf.interrupt, 3000));
  const stopped = await tf.run("destroy");
  expect(stopped.text).toMatch(/GATEWAY_IN_USE.*Terraform was interrupted/);
  expect(stopped.elapsed).toBeLessThan(10_000);
});

test("so does a timeouts.delete that is set", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy({
    "frostmoln_volume.it": { name: "it", size_gb: 10, timeouts: { delete: "15s" } },
    "frostmoln_vpc.slow": { name: "slow", cidr: "10.0.0.0/16" },
  });
  await mock.seed("snapshots", { volumeId: tf.attributes("frostmoln_volume.it").id });
  await mock.set({ operationTime: 60_000, refusalStyle: "reply" });
  expect(await tf.fails("destroy")).toContain("still in use after 15s (timeouts.delete)");
});

test.each(["reply", "operation"])(
  "a chain with no references unwinds when refusals come by %s",
  async (refusalStyle) => {
    const { tf, mock, deploy } = await inProcess({ refusalStyle, operationTime: 8000 });
    const configuration = {};
    async function add(address, values) {
      await deploy(Object.assign(configuration, { [address]: values }));
      return tf.attributes(address).id;
    }
    const vpc_id = await add("frostmoln_vpc.it", { name: "it", cidr: "10.0.0.0/16" });
    const subnet_id = await add("frostmoln_subnet.it", { name: "it", vpc_id, cidr: "10.0.1.0/24" });
    const group = await add("frostmoln_security_group.it", { name: "it", vpc_id });
    const machine = { name: "it", flavor_id: "gp1.small", image_id: UBUNTU };
    await add("frostmoln_instance.it", { ...machine, vpc_id, subnet_id, security_groups: [group] });
    await tf.destroy();
    expect([await mock.objects("vpcs"), tf.instances()]).toEqual([[], {}]);
  },
);

test("deletes that are all refused do not keep each other waiting", async () => {
  const { tf, mock, deploy } = await inProcess({ refusalStyle: "operation", operationTime: 8000 });
  await deploy(Object.fromEntries(["a", "b", "c"].map((name) => [`frostmoln_volume.${name}`, { name, size_gb: 10 }])));
  for (const { id } of await mock.objects("volumes")) await mock.seed("snapshots", { volumeId: id });
  await mock.forgetRequests();
  expect((await tf.run("destroy")).errors).toHaveLength(3);
  expect(await mock.writes()).toHaveLength(3);
});
