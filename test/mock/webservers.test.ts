import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { session } from "./session";
import { upload } from "./upload";

async function withServer(settings = {}, fields = {}) {
  const mock = await session(settings);
  const { vpc, subnet } = await mock.stack();
  const nginx = { name: "site", type: "nginx", typeVersion: "1.30", flavorId: "web.gp1.small", storageGb: 10 };
  const server = await mock.create("/webservers", { ...nginx, vpcId: vpc.id, subnetId: subnet.id, ...fields });
  return { ...mock, server, path: `/webservers/${server.id}` };
}

test("a public server gets its address late, and gives it back", async () => {
  const { server, path, answer, get, settle, operate } = await withServer({ webExposeLag: 60_000 }, { public: true });
  expect(server).toMatchObject({ status: "running", public: false });
  expect(await answer("POST", `${path}/expose`)).toBe("409 conflict");
  await settle();
  expect(await get(path)).toMatchObject({ public: true, publicIp: expect.stringMatching(/^198\.18\./) });
  expect(await answer("PUT", `/security-groups/${server.securityGroupId}`, { name: "x" })).toBe("409 resource_in_use");
  await operate("POST", `${path}/unexpose`);
  expect(await get(path)).not.toHaveProperty("publicIp");
  expect((await get("/public-ips")).publicIps).toEqual([]);
});

test("the config has its own route, and a rejected one stays stored", async () => {
  const { path, answer, get } = await withServer({ webConfigError: "bad size" });
  const typeConfig = { clientMaxBodySize: "x" };
  expect(await answer("PUT", path, { typeConfig })).toBe("400 invalid_input");
  expect(await answer("PUT", path, { tlsEnabled: true })).toBe("400 tls_not_available");
  expect(await answer("PUT", `${path}/config`, { typeConfig: { other: "1" } })).toBe("400 invalid_input");
  expect(await answer("PUT", `${path}/config`, { typeConfig })).toBe("202");
  expect(await get(`${path}/config`)).toEqual({ configVersion: 2, configStatus: "failed", configError: "bad size" });
  expect(await get(path)).toMatchObject({ typeConfig });
});

test("a second default domain displaces the first, and domains have no GET", async () => {
  const { path, api, answer, get } = await withServer();
  const { body } = await api("POST", `${path}/domains`, { domainName: "a.example.com", isDefault: true });
  expect(await answer("POST", `${path}/domains`, { domainName: "a.example.com" })).toBe("409 conflict");
  await api("POST", `${path}/domains`, { domainName: "b.example.com", isDefault: true });
  expect((await get(`${path}/domains`)).domains.map(({ isDefault }) => isDefault)).toEqual([false, true]);
  expect(await answer("GET", `${path}/domains/${body.id}`)).toBe("404 nested PATH_NOT_ROUTED");
});

test("a deploy succeeds only with the checksum of what was uploaded", async () => {
  const { path, api, get } = await withServer();
  const archive = gzipSync("site");
  async function deploy(sha256) {
    const { body } = await api("POST", `${path}/deploys`);
    expect((await upload(body.uploadUrl, body.uploadFields, archive)).status).toBe(204);
    await api("POST", `${path}/deploys/${body.deployId}/start`, { sha256 });
    return get(`${path}/deploys/${body.deployId}`);
  }
  const sha256 = createHash("sha256").update(archive).digest("hex");
  expect(await deploy(sha256)).toMatchObject({ status: "succeeded", sizeBytes: archive.length });
  expect(await deploy("0")).toMatchObject({ status: "failed", errorMessage: expect.stringContaining("checksum") });
});
