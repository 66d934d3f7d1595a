import { expect, test } from "vitest";
import { MACHINE, send, session } from "./session";

test("a create is listed as BUILD, and names its instance only at the end", async () => {
  const { operate, get, arm, settle, seed } = await session({ tenantDefaultTags: { team: "ops", env: "dev" } });
  await seed("sshKeys", { name: "me", publicKey: "ssh-ed25519 AAAA" });
  await arm({ kind: "holdOperation" });
  const secrets = { userData: "#!/bin/sh", consolePassword: "secret", instanceAccess: true };
  const tags = { env: "prod", constructor: "x" };
  const running = await operate("POST", "/instances", {
    ...MACHINE,
    ...secrets,
    sshKeyIds: ["me"],
    tags,
    metadata: { no: "no" },
  });
  expect(running).not.toHaveProperty("resourceId");
  expect((await get("/instances")).instances).toMatchObject([{ status: "BUILD" }]);
  await settle();

  const instance = await get(`/instances/${(await get(`/operations/${running.operationId}`)).resourceId}`);
  expect(instance).toMatchObject({ status: "ACTIVE", availabilityZone: "falkenberg", keyName: "me" });
  expect(instance.createdAt).toMatch(/:\d\dZ$/);
  expect(instance.securityGroups).toEqual([expect.stringMatching(/^sg-.*-default$/)]);
  expect(instance.metadata).toEqual({
    ...tags,
    team: "ops",
    frostmoln_id: expect.any(String),
    frostmoln_type: "instance",
  });
  for (const key of [...Object.keys(secrets), "vpcId", "tags", "publicIps"]) expect(instance).not.toHaveProperty(key);
});

test("a bad create is refused at once or in its operation, and leaves nothing", async () => {
  const { answer, operate, stack, set, get } = await session({ uniqueNames: true });
  const { subnet, group } = await stack();
  for (const change of [{ name: "" }, { flavorId: undefined }, { imageId: null }, { userData: "x".repeat(49_150) }]) {
    expect(await answer("POST", "/instances", { ...MACHINE, ...change })).toBe("400 VALIDATION_ERROR");
  }
  const failure = async (change) => (await operate("POST", "/instances", { ...MACHINE, ...change })).error;
  expect(await failure({ subnetId: subnet.id })).toContain("security_group_ids is required");
  expect(await failure({ flavorId: "gp0.small" })).toContain("retired");
  for (const field of ["flavorId", "imageId", "availabilityZone", "vpcId", "subnetId"]) {
    expect(await failure({ [field]: "nope" })).toContain("nope not found");
  }
  for (const field of ["securityGroupIds", "sshKeyIds"])
    expect(await failure({ [field]: ["nope"] })).toContain("nope not found");
  expect(await failure({ name: "Seeded", subnetId: subnet.id, securityGroupIds: [group.id] })).toContain(
    "already exists",
  );
  await set({ quota: { instances: 1 } });
  expect(await failure({})).toContain("quota");
  expect((await get("/instances")).totalCount).toBe(1);
});

test("a DNS label is unique in its VPC, and a rename frees the old one", async () => {
  const { create, answer, operate, seed } = await session();
  const machine = { ...MACHINE, vpcId: (await seed("vpcs")).id };
  const path = `/instances/${(await create("/instances", machine)).id}`;
  expect(await answer("PATCH", path, { name: "web-1" })).toBe("200");
  await create("/instances", machine);
  expect((await operate("POST", "/instances", { ...machine, name: "Web 1" })).errorCode).toBe("AlreadyExists");
  expect(await answer("PATCH", path, { name: "WEB" })).toBe("409 AlreadyExists");
  expect(await answer("PATCH", path, { name: "Web 1" })).toBe("200");
  await create("/instances", { ...machine, vpcId: (await seed("vpcs", { name: "second" })).id });
});

test("PATCH replaces the customer's metadata, ignores tags, and refuses reserved keys", async () => {
  const { seed, api, answer } = await session();
  const path = `/instances/${(await seed("instances", { tags: { a: "1" } })).id}`;
  const keysAfter = async (body) => Object.keys((await api("PATCH", path, body)).body.metadata);
  expect(await keysAfter({ tags: {} })).toEqual(["a", "frostmoln_id", "frostmoln_type"]);
  expect(await keysAfter({ metadata: { "customer-id": "1" } })).toEqual([
    "customer-id",
    "frostmoln_id",
    "frostmoln_type",
  ]);
  for (const metadata of [
    { frostmoln_id: "" },
    { "frostmoln-x": "" },
    { os_x: "" },
    { "a/b": "" },
    { a: "é".repeat(128) },
  ]) {
    expect(await answer("PATCH", path, { metadata })).toBe("400 VALIDATION_ERROR");
  }
});

test("groups are set on all ports or one, and cleared only with the flag", async () => {
  const { stack, seed, control, operate, get, answer } = await session();
  const { instance, group, subnet } = await stack();
  const path = `/instances/${instance.id}`;
  const extra = await seed("securityGroups");
  const { portId } = await control("POST", `/objects${path}/ports`, { subnetId: subnet.id });
  await operate("PUT", `${path}/ports/${portId}/security-groups`, { securityGroupIds: [extra.id] });
  expect(await get(`${path}/security-groups`)).toMatchObject({
    uniform: false,
    securityGroupIds: [group.id, extra.id],
  });
  expect(await answer("PUT", `${path}/security-groups`, { securityGroupIds: [] })).toBe("400 VALIDATION_ERROR");
  await operate("PUT", `${path}/security-groups`, { securityGroupIds: null, clearSecurityGroups: true });
  expect(await get(`${path}/security-groups`)).toMatchObject({ uniform: true, securityGroupIds: [] });
});

test("a resize excludes another, reuses its operation ID and keeps the power state", async () => {
  const { seed, operate, api, answer, get, arm, settle, set } = await session();
  const path = `/instances/${(await seed("instances")).id}`;
  expect(await answer("POST", `${path}/resize`, { flavorId: "gp1.small" })).toBe("400 nested INVALID_REQUEST");
  expect(await answer("POST", `${path}/start`)).toBe("409 invalid_state");
  await operate("POST", `${path}/stop`);

  await arm({ kind: "holdOperation" });
  const { operationId } = await operate("POST", `${path}/resize`, { flavorId: "gp1.medium" });
  expect(await get(path)).toMatchObject({ status: "RESIZE", flavorId: "gp1.small" });
  const second = await api("POST", `${path}/resize`, { flavorId: "gp1.large" });
  expect(second).toMatchObject({ status: 409, body: { error: { code: "RESIZE_IN_PROGRESS", operationId } } });
  await settle();
  expect(await get(path)).toMatchObject({ status: "SHUTOFF", flavorId: "gp1.medium" });

  await operate("POST", `${path}/start`);
  await set({ guestFailsToBoot: true, quota: { vcpus: 2 } });
  expect(await operate("POST", `${path}/resize`, { flavorId: "gp1.large" })).toMatchObject({
    errorCode: "QuotaExceeded",
  });
  expect((await get(path)).status).toBe("ACTIVE");
  expect(await operate("POST", `${path}/resize`, { flavorId: "gp1.small" })).toMatchObject({
    operationId,
    status: "completed",
  });
  expect((await get(path)).status).toBe("SHUTOFF");
});

test("a deleted instance is readable until the end, and frees its address and volume", async () => {
  const { stack, seed, control, operate, arm, settle, answer, get } = await session();
  const { instance, subnet } = await stack();
  const ip = await seed("publicIps", { instanceId: instance.id });
  const volume = await seed("volumes");
  await control("PATCH", `/objects/volumes/${volume.id}`, { instanceId: instance.id });
  await arm({ kind: "holdOperation" });
  await operate("DELETE", `/instances/${instance.id}`);
  expect((await get(`/instances/${instance.id}`)).publicIps).toEqual([ip.publicIpAddress]);
  expect((await get(`/subnets/${subnet.id}`)).availableIpCount).toBe(252);
  await settle();
  expect(await answer("GET", `/instances/${instance.id}`)).toBe("404 NOT_FOUND");
  expect((await get(`/public-ips/${ip.id}`)).attachment).toEqual({ kind: "none" });
  expect((await get(`/volumes/${volume.id}`)).status).toBe("available");
  expect((await get(`/subnets/${subnet.id}`)).availableIpCount).toBe(253);
});

test("SSH keys go by name", async () => {
  const { api, answer } = await session();
  const key = { name: "a/b 100%", publicKey: "ssh-ed25519 AAAA me\n" };
  const { body } = await api("POST", "/sshkeys", key);
  expect(body).toMatchObject({ publicKey: "ssh-ed25519 AAAA me", fingerprint: expect.stringMatching(/^SHA256:/) });
  const path = `/sshkeys/${encodeURIComponent(key.name)}`;
  expect(await answer("POST", "/sshkeys", key)).toBe("409 conflict");
  expect(await answer("GET", `/sshkeys/${body.id}`)).toBe("404 not_found");
  expect(await answer("PATCH", path, { tags: { Frostmoln_x: "" } })).toBe("400 VALIDATION_ERROR");
  expect(await answer("DELETE", path)).toBe("204");
});

test("an instance has a hostname, and in a VPC a full name", async () => {
  const { seed, stack, get } = await session();
  const { subnet } = await stack();
  const { id } = await seed("instances", { name: "Web_1", subnetId: subnet.id });
  const fqdn = "web-1.seeded.home.mock.fm.internal";
  expect(await get(`/instances/${id}`)).toMatchObject({ hostname: "web-1", fqdn });
  expect(await seed("instances")).not.toHaveProperty("fqdn");
});

test("a name needs an ASCII letter or digit, and a console password an image with a known user", async () => {
  const { answer, get } = await session();
  expect(await answer("POST", "/instances", { ...MACHINE, name: "åäö" })).toBe("400 VALIDATION_ERROR");
  const withPassword = { ...MACHINE, name: "ö1", consolePassword: "a long password" };
  const { id: imageId } = (await get("/images")).images.find((image) => !image.defaultUser);
  expect(await answer("POST", "/instances", { ...withPassword, imageId })).toBe("400 VALIDATION_ERROR");
  expect(await answer("POST", "/instances", withPassword)).toBe("202");
});

test("an image has its distribution, version and byte size under either spelling of its name", async () => {
  const { get, set } = await session();
  const facts = { osDistro: "ubuntu", osVersion: "24.04", minDisk: 10, minDiskBytes: 10 * 2 ** 30 };
  expect((await get("/images")).images[0]).toMatchObject({ name: "ubuntu-24.04", ...facts });
  await set({ imageNames: "title" });
  expect((await get("/images")).images[0]).toMatchObject({ name: "Ubuntu 24.04", ...facts });
});

test.each([{ miljö: "a" }, { a: "\u061c" }, { a: "\u200e" }, { a: "\u200f" }, { a: "\u202e" }])(
  "the tag %j is refused where 32 keys are allowed",
  async (tags) => {
    const { answer } = await session();
    const zone = { name: "example.com.", email: "ops@example.com" };
    expect(await answer("POST", "/dns/zones", { ...zone, tags })).toBe("400 VALIDATION_ERROR");
    expect(await answer("POST", "/dns/zones", { ...zone, tags: { a: "miljö" } })).toBe("201");
  },
);

test("a key that is granted by policy can start no slow write, and a login can", async () => {
  const { answer, control, base } = await session({ keyGrantedByPolicy: true });
  expect(await answer("POST", "/instances", MACHINE)).toBe("403 policy_granted_not_supported");
  expect(await answer("POST", "/secrets", { name: "a", secretValue: "b" })).toBe("201");
  const Authorization = `Bearer ${(await control("POST", "/logins")).access_token}`;
  expect((await send(`${base}/instances`, "POST", MACHINE, { Authorization })).status).toBe(202);
});
