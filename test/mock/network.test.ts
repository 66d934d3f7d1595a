import { expect, test } from "vitest";
import { session } from "./session";

test("a VPC gets a free DNS label, and PUT merges by field", async () => {
  const { create, operate, api, answer } = await session();
  const body = { name: "Malmö Net", cidrBlock: "10.0.0.0/16", description: "d", tags: { a: "1" } };
  const vpc = await create("/vpcs", body);
  expect([vpc.dnsLabel, (await create("/vpcs", body)).dnsLabel]).toEqual(["malmo-net", "malmo-net-2"]);
  expect((await operate("POST", "/vpcs", { ...body, dnsLabel: "malmo-net" })).errorCode).toBe("VPCDNSLabelTaken");
  const updated = (await api("PUT", `/vpcs/${vpc.id}`, { description: "" })).body;
  expect([updated.description, updated.tags.a]).toEqual([undefined, "1"]);
  expect(await answer("PUT", `/vpcs/${vpc.id}`, { tags: vpc.tags })).toBe("400 VALIDATION_ERROR");
});

test("subnets must fit, and an identical create resolves to the existing one", async () => {
  const { seed, create, answer } = await session();
  const body = { name: "a", vpcId: (await seed("vpcs")).id, cidrBlock: "10.0.1.0/24", dnsServers: ["192.0.2.1"] };
  const subnet = await create("/subnets", body);
  expect(subnet).toMatchObject({ gatewayIp: "10.0.1.1", dnsServers: ["192.0.2.53", "192.0.2.54"] });
  expect((await create("/subnets", body)).id).toBe(subnet.id);
  expect(await answer("POST", "/subnets", { ...body, vpcId: "nope" })).toBe("404 not_found");
  expect(await answer("POST", "/subnets", { ...body, cidrBlock: "10.1.0.0/24" })).toBe("400 VALIDATION_ERROR");
  expect(await answer("POST", "/subnets", { ...body, cidrBlock: "10.0.0.0/23" })).toBe("409 conflict");
});

test("things in use cannot be deleted, and refusalStyle chooses how that is said", async () => {
  const { stack, operate, answer, set, control } = await session();
  const { vpc, subnet, group, instance } = await stack();
  const late = [`/subnets/${subnet.id}`, `/vpcs/${vpc.id}?force=true`];
  for (const path of late) expect((await operate("DELETE", path)).status).toBe("failed");
  expect(await answer("DELETE", `/security-groups/${group.id}`)).toBe("409 resource_in_use");
  await set({ refusalStyle: "operation", errorCodeInText: true });
  const failed = await operate("DELETE", `/security-groups/${group.id}`);
  expect([failed.errorCode, failed.error]).toEqual([undefined, expect.stringMatching(/^resource_in_use: /)]);
  await set({ refusalStyle: "reply" });
  for (const path of late) expect(await answer("DELETE", path)).toBe("409 resource_in_use");

  await operate("DELETE", `/instances/${instance.id}`);
  expect(await answer("DELETE", `/vpcs/${vpc.id}`)).toBe("409 resource_in_use");
  await operate("DELETE", `/vpcs/${vpc.id}?force=true`);
  expect(await control("GET", "/objects")).toMatchObject({ vpcs: [], subnets: [] });
});

test("a delete fails if something moves in while it runs", async () => {
  const { seed, operate, arm, control } = await session();
  const subnet = await seed("subnets", { vpcId: (await seed("vpcs")).id, cidrBlock: "10.0.1.0/24" });
  await arm({ kind: "holdOperation" });
  const { operationId } = await operate("DELETE", `/subnets/${subnet.id}`);
  await seed("instances", { subnetId: subnet.id });
  expect((await control("POST", `/operations/${operationId}/finish`)).status).toBe("failed");
});

test("a public IP on a port makes an implicit gateway, and holds it", async () => {
  const { stack, create, operate, api, answer, get } = await session();
  const { vpc, portId } = await stack();
  const [ip, spare] = [await create("/public-ips", {}), await create("/public-ips", {})];
  await operate("POST", `/public-ips/${ip.id}/associate`, { portId });
  expect(await answer("POST", `/public-ips/${ip.id}/associate`, { portId })).toBe("409 resource_in_use");
  const body = { vpcId: vpc.id, mode: "public_ip" };
  expect((await api("POST", "/gateways", body)).body.origin).toBe("implicit_public_ip");
  expect(await answer("POST", "/gateways", { ...body, publicIpId: spare.id })).toBe("409 GATEWAY_EXISTS");
  const pinIt = { mode: "public_ip", publicIpId: ip.id, acknowledgeConnectivityLoss: true };
  expect(await answer("PATCH", `/gateways/${vpc.id}`, pinIt)).toBe("409 GATEWAY_PUBLIC_IP_UNAVAILABLE");
  expect(await answer("DELETE", `/gateways/${vpc.id}?acknowledgeConnectivityLoss=true`)).toBe("409 GATEWAY_IN_USE");
  await operate("POST", `/public-ips/${ip.id}/disassociate`);
  expect((await get(`/gateways?vpcId=${vpc.id}`)).totalCount).toBe(1);
  expect(await answer("GET", "/gateways?vpcId=")).toBe("400 VALIDATION_ERROR");
});

test("a gateway holds its pinned address until an acknowledged delete", async () => {
  const { stack, seed, api, answer, get } = await session({ gatewayPoolExhausted: true });
  const { vpc, portId } = await stack();
  const ip = await seed("publicIps");
  const body = { vpcId: vpc.id, mode: "public_ip" };
  expect(await answer("POST", "/gateways", body)).toBe("503 GATEWAY_POOL_EXHAUSTED");
  const gateway = (await api("POST", "/gateways", { ...body, publicIpId: ip.id })).body;
  expect(gateway).toMatchObject({ origin: "explicit_public_ip", sourceAddress: ip.publicIpAddress });
  const [path, ipPath] = [`/gateways/${gateway.id}`, `/public-ips/${ip.id}`];
  expect((await get(ipPath)).attachment).toEqual({ kind: "gateway", resourceId: gateway.id, vpcId: vpc.id });
  expect(await answer("DELETE", ipPath)).toBe("409 PUBLIC_IP_IN_USE_BY_GATEWAY");
  expect(await answer("POST", `${ipPath}/associate`, { portId })).toBe("409 PUBLIC_IP_IN_USE_BY_GATEWAY");
  expect(await answer("PATCH", path, { tags: { a: "1" } })).toBe("200");
  expect(await answer("PATCH", path, { mode: "public_ip" })).toBe("400 GATEWAY_LOSS_NOT_ACKED");
  expect(await answer("DELETE", path)).toBe("400 GATEWAY_LOSS_NOT_ACKED");
  expect(await answer("DELETE", `${path}?acknowledgeConnectivityLoss=true`)).toBe("204");
  expect((await get(ipPath)).attachment).toEqual({ kind: "none" });
});

test("routes are masked, and each refusal has its code", async () => {
  const { stack, api, answer, set, control } = await session({ quota: { routesPerVpc: 2 } });
  const { vpc, subnet } = await stack();
  const path = `/vpcs/${vpc.id}/routes`;
  const hop = "10.0.1.9";
  const added = await api("POST", path, { destination: "192.168.0.5/24", nextHop: hop });
  expect(added.body).toEqual({ routes: [{ destination: "192.168.0.0/24", nextHop: hop }] });
  for (const [destination, nextHop, expected] of [
    ["192.168.0.0/24", hop, "409 ROUTE_EXISTS"],
    ["0.0.0.0/0", "internet", "409 ROUTE_DEFAULT_PROVIDED_BY_GATEWAY"],
    ["169.254.0.0/24", hop, "409 ROUTE_DESTINATION_RESERVED"],
    ["192.0.2.0/24", "100.64.0.1", "409 ROUTE_NEXT_HOP_RESERVED"],
    ["10.0.1.128/25", hop, "409 ROUTE_SHADOWS_ATTACHED_SUBNET"],
    ["192.0.2.0/24", "10.0.1.255", "400 ROUTE_NEXT_HOP_UNREACHABLE"],
    ["192.0.2.0/24", "internet", "400 ROUTE_NO_INTERNET_GATEWAY"],
    ["fd00::/64", hop, "400 invalid_input"],
    ["::/0", "fd00::1", "400 invalid_input"],
    ["0.0.0.0/0", hop, "403 ROUTE_QUOTA_EXCEEDED"],
    ["0.0.0.0/1", hop, "201"],
  ]) {
    expect(await answer("POST", path, { destination, nextHop }), destination).toBe(expected);
  }
  expect(await answer("POST", "/gateways", { vpcId: vpc.id, mode: "public_ip" })).toBe(
    "409 GATEWAY_BLOCKED_BY_DEFAULT_ROUTE",
  );
  const remove = (destination) => answer("DELETE", `${path}?destination=${encodeURIComponent(destination)}`);
  expect(await remove("192.0.2.0/24")).toBe("404 ROUTE_NOT_FOUND");
  await control("DELETE", `/objects/subnets/${subnet.id}`);
  expect(await remove("0.0.0.0/1")).toBe("400 ROUTE_NEXT_HOP_UNREACHABLE");
  await control("DELETE", `/objects/routes/${vpc.id}/192.168.0.0/24`);
  await set({ routeWriteTime: 600_000 });
  expect(await remove("0.0.0.0/1")).toBe("409 ROUTE_WRITE_CONFLICT");
  await set({ routeWriteTime: 0 });
  expect(await remove("0.0.0.0/1")).toBe("200");
});

test("a group starts with two egress rules, and rules are sent and read under different names", async () => {
  const { create, operate, answer, get, control } = await session();
  expect((await operate("POST", "/security-groups", { name: "😀".repeat(235) })).status).toBe("failed");
  const group = await create("/security-groups", { name: "😀".repeat(234) });
  expect(group.rules).toMatchObject(Array(2).fill({ direction: "egress", protocol: "any" }));
  const path = `/security-groups/${group.id}`;
  const rule = { direction: "ingress", protocol: "icmp", portRangeMin: 0, remoteIpPrefix: "10.0.0.0/8" };
  const { resourceId } = await operate("POST", `${path}/rules`, rule);
  expect((await get(path)).rules[2]).toMatchObject({ id: resourceId, portRangeMin: 0, remoteCidr: "10.0.0.0/8" });
  for (const [change, expected] of [
    [{}, "409 conflict"],
    [{ remoteIpPrefix: undefined, remoteCidr: "10.0.0.0/8" }, "400 invalid_input"],
    [{ remoteGroupId: group.id }, "400 invalid_input"],
    [{ portRangeMin: 2, portRangeMax: 1 }, "400 invalid_input"],
    [{ direction: "in" }, "400 VALIDATION_ERROR"],
  ]) {
    expect(await answer("POST", `${path}/rules`, { ...rule, ...change })).toBe(expected);
  }

  await control("PATCH", `/objects/securityGroups/${group.id}`, { managedBy: "postgres" });
  expect(await answer("PUT", path, { name: "x" })).toBe("409 resource_in_use");
  expect(await answer("DELETE", `${path}/rules/${resourceId}`)).toBe("409 resource_in_use");
  const [standard] = (await get("/security-groups?name=default")).securityGroups;
  expect(await answer("DELETE", `/security-groups/${standard.id}`)).toBe("409 resource_in_use");
});
