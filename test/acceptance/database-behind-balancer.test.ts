import { expect, test } from "vitest";
import { cloud, tagsOn } from "../support/cloud";
import { keepProviderRunning } from "../support/terraform";

keepProviderRunning();

const KINDS = [
  "databases",
  "gateways",
  "lbHealthMonitors",
  "lbListeners",
  "lbMembers",
  "lbPools",
  "loadBalancers",
  "publicIps",
  "subnets",
  "tenantDefaultTags",
  "vpcs",
];

async function example() {
  const { tf, mock } = await cloud({ operationTime: 50, lbBusyWrites: "refuse" });
  tf.copy("examples/database-behind-balancer");
  async function expectOneOfEach() {
    const objects = await mock.everything();
    expect(objects.map(({ kind }) => kind).sort()).toEqual(KINDS);
    const one = Object.fromEntries(objects.map((object) => [object.kind, object]));
    expect(one.lbMembers).toMatchObject({ address: one.databases.privateIp, protocolPort: 5432 });
    expect(tf.output("endpoint")).toBe(`${one.publicIps.publicIpAddress}:5432`);
    return one;
  }
  return { tf, mock, expectOneOfEach };
}

test("the example applies, takes default tags and a larger disk in place, and is destroyed", async () => {
  const { tf, mock, expectOneOfEach } = await example();
  await tf.apply();
  await expectOneOfEach();
  await tf.expectEmptyPlan();

  tf.write("terraform.tfvars", 'storage_gb = 50\ndefault_tags = { team = "data" }\n');
  expect((await tf.apply()).text).toContain("0 added, 10 changed, 0 destroyed");
  const { tenantDefaultTags, ...tagged } = await expectOneOfEach();
  expect(tagged.databases.storageGb).toBe(50);
  for (const object of Object.values(tagged)) {
    expect(tagsOn(object), object.kind).toEqual({ system: "bookings", team: "data" });
  }

  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
});

test("it converges with nothing doubled when the first answer to each create is lost", async () => {
  const { tf, mock, expectOneOfEach } = await example();
  const posts = "vpcs subnets gateways databases public-ips load-balancers listeners pools members healthmonitor";
  const lose = (method, path) => ({ method, path: `/${path}$`, kind: "reset", afterEffect: true });
  await mock.fault(lose("PUT", "default-tags"), ...posts.split(" ").map((path) => lose("POST", path)));

  // An address has no name to know it by, so its owner has to say that it is theirs.
  const [, id] = /terraform import frostmoln_public_ip\.NAME (\S+)/.exec(await tf.fails("apply"));
  tf.write("import.tf", `import {\n  to = frostmoln_public_ip.database\n  id = "${id}"\n}\n`);
  await tf.apply();

  expect((await mock.control("GET", "/faults")).map(({ fired }) => fired)).toEqual(KINDS.map(() => 1));
  expect((await mock.writes()).filter((write) => write.startsWith("POST"))).toHaveLength(posts.split(" ").length);
  await expectOneOfEach();
  await tf.expectEmptyPlan();
});
