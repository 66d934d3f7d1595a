import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";

test("a route to ::/0 fails in the plan", async () => {
  const { tf, mock } = await inProcess();
  const route = { vpc_id: (await mock.seed("vpcs")).id, destination: "::/0", next_hop: "internet" };
  expect(await tf.configure({ "frostmoln_vpc_route.it": route }).fails("plan")).toContain("refuses a route to ::/0");
});

test("the data source gives a security group's tenant and the time of its last change", async () => {
  const { tf, mock, deploy } = await inProcess();
  const GROUP = "data.frostmoln_security_group.it";
  await deploy({ [GROUP]: { id: (await mock.seed("securityGroups")).id } });
  expect(tf.attributes(GROUP)).toMatchObject({
    tenant_id: mock.tenantId,
    updated_at: expect.stringMatching(/^\d{4}-/),
  });
});
