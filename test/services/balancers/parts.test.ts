import { expect, test } from "vitest";
import { ref } from "../../support/in-process";
import { BALANCER, LISTENER, MEMBER, MONITOR, POOL, withStack } from "./stack";

test.each([
  [BALANCER, "vip_address", "10.0.1.200", "10.0.1.201"],
  [LISTENER, "tls_certificate_id", "old", "new"],
  [POOL, "proxy_protocol", "v1", "v2"],
])("%s cannot change %s: the plan fails, and says how to replace it", async (address, name, before, after) => {
  const { tf, mock, deploy, stack } = await withStack();
  await deploy(stack({ [address]: { [name]: before } }));
  await mock.forgetRequests();
  tf.configure(stack({ [address]: { [name]: after } }));
  expect(await tf.fails("plan")).toMatch(new RegExp(`${name} cannot be changed.*terraform taint`, "s"));
  expect(await tf.fails("apply")).toContain("-replace");
  expect(await mock.writes()).toEqual([]);
  tf.taint(address);
  await tf.apply();
  expect(tf.attributes(address)[name]).toBe(after);
  await tf.expectEmptyPlan();
});

test.each([
  [{ [POOL]: { listener_id: ref(`${LISTENER}.id`) } }, LISTENER, "default_pool_id"],
  [{ [LISTENER]: { default_pool_id: ref(`${POOL}.id`) } }, POOL, "listener_id"],
])("a link that is set on one side stays null on the other (%#)", async (link, other, name) => {
  const { tf, mock, deploy, stack, idOf } = await withStack();
  await deploy(stack(link));
  await deploy(stack({ ...link, [other]: { name: "renamed" } }));
  expect((await mock.object("lbListeners", idOf(LISTENER))).defaultPoolId).toBe(idOf(POOL));
  expect(tf.attributes(other)[name]).toBeNull();
  await tf.expectEmptyPlan();

  // The vendor's provider stores it on both sides.
  const attributes = { ...tf.attributes(other), [name]: idOf(other === POOL ? LISTENER : POOL) };
  tf.setState({ ...tf.instances(), [other]: { schema_version: 0, attributes } });
  await mock.forgetRequests();
  expect((await tf.plan()).warnings.join()).toContain("stays linked");
  expect((await tf.apply()).actions).toEqual({ [other]: "update" });
  expect(await mock.writes()).toEqual([]);
  await tf.expectEmptyPlan();
});

test("what the platform fills in stays null", async () => {
  const { tf, deploy, stack } = await withStack({ lbFillsIn: true });
  await deploy(stack());
  await tf.apply({ refreshOnly: true });
  expect(tf.attributes(MEMBER)).toMatchObject({ subnet_id: null, weight: 1 });
  expect(tf.attributes(MONITOR)).toMatchObject({ url_path: null, http_method: null, expected_codes: null });
  await tf.expectEmptyPlan();
});

test.each([
  [false, 0],
  [true, 1],
])("a member with the weight 0 has it, if the create drops it: %s", async (lbDropsZeroWeight, puts) => {
  const { mock, deploy, stack, idOf } = await withStack({ lbDropsZeroWeight });
  await mock.fault({ method: "POST", path: "/members$", kind: "reset", afterEffect: true });
  await deploy(stack({ [MEMBER]: { weight: 0 } }));
  expect(await mock.objects("lbMembers")).toMatchObject([{ id: idOf(MEMBER), weight: 0 }]);
  expect((await mock.writes()).filter((write) => write.startsWith("PUT"))).toHaveLength(puts);
});

test("empty values stay as they were written", async () => {
  const { tf, deploy, stack } = await withStack();
  await deploy(stack({ [BALANCER]: { description: "" }, [LISTENER]: { insert_headers: {} }, [MEMBER]: { name: "" } }));
  await tf.apply({ refreshOnly: true });
  expect([tf.attributes(LISTENER).insert_headers, tf.attributes(MEMBER).name]).toEqual([{}, ""]);
  await tf.expectEmptyPlan();
});

test.each([
  [LISTENER, "default_pool_id", ref(`${POOL}.id`)],
  [LISTENER, "insert_headers", { "X-Forwarded-For": "true" }],
  [POOL, "session_persistence", { type: "SOURCE_IP" }],
  [MEMBER, "name", "first"],
])("removing %s's %s clears it, or fails by name if the platform ignores that", async (address, name, value) => {
  const { tf, mock, deploy, stack } = await withStack({ lbClearsValues: false });
  await deploy(stack({ [address]: { [name]: value } }));
  expect(await tf.configure(stack()).fails("apply")).toMatch(new RegExp(`the new ${name}.*-replace`, "s"));
  expect(tf.attributes(address)[name]).not.toBeNull();
  await mock.set({ lbClearsValues: true });
  expect((await tf.apply()).actions).toEqual({ [address]: "update" });
  await tf.expectEmptyPlan();
});

test.each([
  [
    LISTENER,
    { insert_headers: { "X-Forwarded-For": "true" }, connection_limit: 50, default_pool_id: ref(`${POOL}.id`) },
    { insertHeaders: { "X-Forwarded-For": "true" }, connectionLimit: 50, defaultPoolId: expect.any(String) },
  ],
  [POOL, { session_persistence: { type: "SOURCE_IP" } }, { sessionPersistence: { type: "SOURCE_IP" } }],
  [MEMBER, { name: "first", weight: 0 }, { name: "first", weight: 0 }],
  [
    MONITOR,
    { url_path: "/up", http_method: "HEAD", expected_codes: "204" },
    { urlPath: "/up", httpMethod: "HEAD", expectedCodes: "204" },
  ],
])("an update of %s sends again what is set, and nothing that is not", async (address, values, resent) => {
  for (const isSet of [true, false]) {
    const { tf, mock, deploy, stack } = await withStack();
    await deploy(stack({ [address]: isSet ? values : {} }));
    await deploy(stack({ [address]: { ...(isSet && values), tags: { a: "b" } } }));
    const { body } = (await mock.requests()).findLast(({ method }) => method === "PUT");
    if (isSet) expect(body).toMatchObject(resent);
    // State has the platform's own choice for these two.
    else expect(Object.keys(resent).filter((key) => key in body && !/weight|connectionLimit/.test(key))).toEqual([]);
    await tf.expectEmptyPlan();
  }
});

test("removing a monitor's url_path puts the usual one back", async () => {
  const { tf, mock, deploy, stack, idOf } = await withStack();
  await deploy(stack({ [MONITOR]: { url_path: "/health" } }));
  await deploy(stack());
  expect((await mock.object("lbHealthMonitors", idOf(POOL))).urlPath).toBe("/");
  await tf.expectEmptyPlan();
});

test("an update of a listener sends again the link that its pool made", async () => {
  const { mock, deploy, stack, idOf } = await withStack();
  const link = { [POOL]: { listener_id: ref(`${LISTENER}.id`) } };
  await deploy(stack(link));
  await deploy(stack({ ...link, [LISTENER]: { name: "renamed" } }));
  expect((await mock.requests()).findLast(({ method }) => method === "PUT").body.defaultPoolId).toBe(idOf(POOL));
});

test("writes to one balancer go one at a time, and wait for someone else's", async () => {
  const { tf, mock, deploy, stack, idOf } = await withStack({ lbBusyWrites: "refuse", operationTime: 20_000 });
  const refusals = async () => (await mock.requests()).filter(({ status }) => status === 409).length;
  await deploy(stack());
  expect(await refusals()).toBe(0);

  const pools = `/api/v1/tenants/${mock.tenantId}/load-balancers/${idOf(BALANCER)}/pools`;
  await mock.call("POST", pools, { name: "theirs", protocol: "tcp", lbAlgorithm: "round_robin" });
  await deploy(stack({ [BALANCER]: { name: "renamed" }, [MEMBER]: { weight: 5 } }));
  expect(await refusals()).toBeGreaterThan(0);
  await tf.expectEmptyPlan();
});

test("a part whose answer was lost is waited for before the next write", async () => {
  const { mock, deploy, stack } = await withStack({ lbBusyWrites: "refuse", operationTime: 60_000 });
  await mock.fault({ method: "POST", path: "/load-balancers/", kind: "reset", afterEffect: true, times: "always" });
  await deploy(stack());
  expect(await mock.writes()).toHaveLength(5);
});

test("a conflict on an idle balancer is not sent again", async () => {
  const { tf, mock, deploy, stack } = await withStack();
  await deploy(stack());
  await mock.forgetRequests();
  tf.configure({ ...stack(), "frostmoln_lb_listener.twin": { ...stack()[LISTENER], name: "twin" } });
  expect(await tf.fails("apply")).toContain("already has a tcp listener");
  expect(await mock.writes()).toHaveLength(1);
});

test.each([
  [LISTENER, { protocol: "http" }, "only tcp, udp and sctp"],
  [LISTENER, { protocol_port: 81, allowed_cidrs: ["10.0.0.0/8"] }, "would refuse allowed_cidrs"],
  [POOL, { protocol: "udp", lb_algorithm: "round_robin" }, "only source_ip_port"],
  [POOL, { listener_id: "11111111-2222-4333-8444-555555555555" }, "There is no listener"],
  [MEMBER, { address: "192.0.2.1" }, "cross_vpc = true"],
])("on an l4 balancer, replacing %s with %j fails in the plan", async (address, values, message) => {
  const { tf, deploy, stack } = await withStack();
  const l4 = { [BALANCER]: { type: "l4" } };
  await deploy(stack(l4));
  expect(await tf.configure(stack({ ...l4, [address]: values })).fails("plan")).toContain(message);
});

test("cross_vpc lets a member lie outside the VPC, and removing it replaces nothing", async () => {
  const { deploy, stack } = await withStack();
  await deploy(stack({ [MEMBER]: { address: "192.0.2.1", cross_vpc: true } }));
  expect((await deploy(stack({ [MEMBER]: { address: "192.0.2.1" } }))).actions).toEqual({ [MEMBER]: "update" });
});

test("a listener that has no allowed_cidrs, and ignores them, can still be updated", async () => {
  const { mock, deploy, stack, idOf } = await withStack();
  await deploy(stack());
  await mock.patch("lbListeners", idOf(LISTENER), { allowedCidrs: [] });
  await deploy(stack({ [LISTENER]: { name: "renamed", lifecycle: { ignore_changes: ["allowed_cidrs"] } } }));
  const { name, allowedCidrs } = await mock.object("lbListeners", idOf(LISTENER));
  expect([name, allowedCidrs]).toEqual(["renamed", undefined]);
});

test("the plan refuses to empty allowed_cidrs", async () => {
  const { tf, stack } = await withStack();
  expect(await tf.configure(stack({ [LISTENER]: { allowed_cidrs: [] } })).fails("plan")).toContain("0.0.0.0/0");
});

test("allowed_cidrs in another order are no drift", async () => {
  const { tf, mock, deploy, stack, idOf } = await withStack();
  await deploy(stack({ [LISTENER]: { allowed_cidrs: ["192.0.2.0/24", "10.0.0.0/8"] } }));
  await mock.patch("lbListeners", idOf(LISTENER), { allowedCidrs: ["10.0.0.0/8", "192.0.2.0/24"] });
  await tf.expectEmptyPlan();
  await mock.patch("lbListeners", idOf(LISTENER), { allowedCidrs: ["0.0.0.0/0"] });
  expect((await tf.plan()).actions).toEqual({ [LISTENER]: "update" });
});

test.each([
  [LISTENER, { allowed_cidrs: ["192.0.2.1"] }, 'Write "192.0.2.1/32"'],
  [LISTENER, { protocol: "TCP" }, 'Did you mean "tcp"?'],
  [LISTENER, { protocol_port: 0 }, "1 to 65535"],
  [POOL, { session_persistence: { type: "APP_COOKIE" } }, "Set cookie_name"],
  [MEMBER, { address: "db.example.com" }, "not an IP address"],
  [MEMBER, { weight: 257 }, "0 to 256"],
  [MONITOR, { type: "tcp", url_path: "/" }, "Remove url_path"],
  [MONITOR, { expected_codes: "2xx" }, "200-299"],
])("%s with %j is refused at validation", async (address, values, message) => {
  const { tf, stack } = await withStack();
  expect(await tf.configure(stack({ [address]: values })).fails("validate")).toContain(message);
});
