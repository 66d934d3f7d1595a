import { expect, test } from "vitest";
import { UNKNOWN } from "../../support/in-process";
import { BALANCER, withStack } from "./stack";

test("provider_type from v0.36.2 plans nothing, and neither does moving to type", async () => {
  const { tf, mock, deploy, alone } = await withStack({ lbBareReplies: true });
  await deploy(alone({ provider_type: "ovn" }));
  expect((await mock.requests()).find(({ method }) => method === "POST").body).toMatchObject({ type: "l4" });
  const { type, tags_all, ...older } = tf.attributes(BALANCER);
  tf.setState({ [BALANCER]: { schema_version: 0, attributes: older } });
  await tf.expectEmptyPlan();
  await tf.configure(alone({ type: "l4" })).expectEmptyPlan();

  for (const values of [{ provider_type: "amphora" }, { type: "l7" }, {}, { provider_type: UNKNOWN }]) {
    const { actions, warnings } = await tf.configure(alone(values)).plan();
    expect(actions).toEqual({ [BALANCER]: "replace" });
    expect(warnings.join()).toMatch(/type changes.*its address 10\.0\.1\.\d+.*listeners, pools and members/s);
  }
});

test.each([
  [{ type: "amphora" }, 'Did you mean "l7"?'],
  [{ type: "l7", provider_type: "ovn" }, "disagree"],
  [{ scheme: "public" }, "needs a public IP"],
  [{ scheme: "public", public_ip_id: "" }, "needs a public IP"],
  [{ public_ip_id: "pip_1" }, 'Set scheme = "public"'],
  [{ vip_address: "10.0.1.0/24" }, "not an IP address"],
])("a balancer with %j is refused at validation", async (values, message) => {
  const { tf, alone } = await withStack();
  expect(await tf.configure(alone(values)).fails("validate")).toContain(message);
});

test("the scheme is not checked against a public IP that is not known yet", async () => {
  const { tf, alone } = await withStack();
  expect((await tf.configure(alone({ scheme: "public", public_ip_id: UNKNOWN })).run("validate")).ok).toBe(true);
});

test("an import takes the type from the reply", async () => {
  const { tf, mock, alone, vpc, subnet } = await withStack();
  const { id } = await mock.seed("loadBalancers", { name: "front", vpcId: vpc.id, subnetId: subnet.id, type: "l4" });
  await tf.configure(alone({ provider_type: "ovn" })).apply({ import: { [BALANCER]: id } });
  expect(tf.attributes(BALANCER)).toMatchObject({ id, provider_type: "ovn" });
  expect(await mock.writes()).toEqual([]);
});

test("when the public IP is detached elsewhere, the plan gives the cause, the loss and the way back", async () => {
  const { tf, mock, deploy, alone } = await withStack();
  const ip = await mock.seed("publicIps");
  await deploy(alone({ scheme: "public", public_ip_id: ip.id }));
  const { vip_address, vip_port_id, public_ip_address } = tf.attributes(BALANCER);
  expect(public_ip_address).toBe(ip.publicIpAddress);
  await mock.patch("publicIps", ip.id, { portId: null });
  const { actions, text } = await tf.plan();
  expect(actions).toEqual({ [BALANCER]: "replace" });
  for (const part of ["public IP was detached", `its address ${vip_address}`, vip_port_id])
    expect(text).toContain(part);
  await mock.patch("publicIps", ip.id, { portId: vip_port_id });
  await tf.expectEmptyPlan();
});

test("a replacement that the platform would refuse fails in the plan", async () => {
  const { tf, mock, deploy, alone } = await withStack();
  await deploy(alone());
  const elsewhere = await mock.seed("vpcs", { name: "elsewhere" });
  expect(await tf.configure(alone({ vpc_id: elsewhere.id })).fails("plan")).toContain("in another VPC");
  expect(await tf.configure(alone({ type: "l4", vip_address: "10.0.2.9" })).fails("plan")).toContain("10.0.1.0/24");
});

test("the data source finds a balancer by name within a VPC, and lists the IDs if several match", async () => {
  const { tf, mock, deploy, vpc, subnet } = await withStack({ pageSize: 1 });
  const other = await mock.seed("vpcs", { name: "other" });
  const otherSubnet = await mock.seed("subnets", { vpcId: other.id, cidrBlock: "10.0.1.0/24" });
  const first = await mock.seed("loadBalancers", { name: "twin", vpcId: vpc.id, subnetId: subnet.id, type: "l4" });
  const second = await mock.seed("loadBalancers", { name: "twin", vpcId: other.id, subnetId: otherSubnet.id });
  const DATA = `data.${BALANCER}`;
  expect(await tf.configure({ [DATA]: { name: "twin" } }).fails("plan")).toContain(`${first.id}\n  ${second.id}`);
  expect(await tf.configure({ [DATA]: { id: "../vpcs" } }).fails("validate")).toContain("is not an ID");
  await deploy({ [DATA]: { name: "twin", vpc_id: vpc.id } });
  expect(tf.attributes(DATA)).toMatchObject({ id: first.id, type: "l4", tenant_id: mock.tenantId });
});
