import fc from "fast-check";
import { expect, test } from "vitest";
import { publicId, toUuid } from "../../src/mock/platform/ids";
import { MACHINE, send, session, verdict } from "./session";

test("public IDs are spelled as the platform spells them, and read back", () => {
  expect(publicId("ins", "ffffffff-ffff-ffff-ffff-ffffffffffff")).toBe("ins_YcVfxkQb6JRzqk5kF2tNLv");
  expect(publicId("vpc", "11111111-2222-4333-8444-555555555555")).toBe("vpc_37EWfXHPPeDwCqkCAyqKNk");
  const roundTrips = fc.property(fc.uuid(), (uuid) => toUuid("sg", publicId("sg", uuid)) === uuid);
  fc.assert(roundTrips, { seed: 1, examples: [["00000000-0000-0000-0000-000000000000"]] });
});

test("the three kinds of 404 differ in shape", async () => {
  const { mock, headers, answer, seed } = await session();
  expect(verdict(await send(mock.endpoint.replace("/api", "/v1/me"), "GET", undefined, headers))).toBe(
    "404 nested NOT_FOUND",
  );
  expect(await answer("GET", "/instances/missing")).toBe("404 NOT_FOUND");
  expect(await answer("GET", "/operations/missing")).toBe("404 nested NOT_FOUND");
  expect(await answer("GET", "/v1/operations/any")).toBe("404 nested PATH_NOT_ROUTED");
  const { id } = await seed("vpcs");
  for (const kind of ["vpcs", "subnets", "security-groups", "public-ips"]) {
    expect(await answer("PATCH", `/${kind}/${id}`, {})).toBe("404 nested PATH_NOT_ROUTED");
  }
});

test("credentials and the version floor are checked", async () => {
  const { base, headers, control } = await session({ versionFloor: "0.40.0" });
  const [, other] = await control("GET", "/tenants");
  const tryWith = async (sent) => verdict(await send(`${base}/instances`, "GET", undefined, sent));
  for (const sent of [{}, { "X-API-Key": "wrong" }, { ...headers, Authorization: "Bearer x" }]) {
    expect(await tryWith(sent)).toBe("401 nested AUTHENTICATION_REQUIRED");
  }
  expect(await tryWith({ "X-API-Key": other.apiKey })).toBe("403 nested TENANT_ACCESS_DENIED");
  expect(await tryWith({ ...headers, "X-FM-Provider-Version": "0.9.0" })).toBe("426 nested PROVIDER_UPGRADE_REQUIRED");
  expect(await tryWith({ ...headers, "X-FM-Provider-Version": "0.40.0" })).toBe("200");
  expect(await tryWith(headers)).toBe("200");
});

test("tenants share no instance, operation or private image", async () => {
  const { mock, control, operate } = await session();
  const [, other] = await control("GET", "/tenants");
  const { operationId, resourceId } = await operate("POST", "/instances", MACHINE);
  const bearer = { Authorization: `Bearer ${(await control("POST", "/logins")).access_token}` };
  const read = (path) => send(`${mock.endpoint}/v1${path}`, "GET", undefined, bearer);
  expect(verdict(await read(`/tenants/${other.id}/instances/${resourceId}`))).toBe("404 NOT_FOUND");
  expect(verdict(await read(`/tenants/${other.id}/operations/${operationId}`))).toBe("404 nested NOT_FOUND");
  expect((await read(`/tenants/${other.id}/images`)).body.images.at(-1).name).toBe("other-private");
  expect((await read("/images")).body.images.at(-1).name).toBe("home-private");
});

test("refresh tokens rotate, and a spent one revokes the login", async () => {
  const { mock, control } = await session();
  const { issuer, clientId } = (await send(`${mock.endpoint}/v1/auth/cli-config`)).body;
  const discovery = (await send(`${issuer}/.well-known/openid-configuration`)).body;
  expect(discovery.issuer).toBe(issuer);
  const refresh = async (refresh_token) => {
    const body = new URLSearchParams({ grant_type: "refresh_token", client_id: clientId, refresh_token });
    return (await fetch(discovery.token_endpoint, { method: "POST", body })).json();
  };
  const me = async ({ access_token }) =>
    (await send(`${mock.endpoint}/v1/me`, "GET", undefined, { Authorization: `Bearer ${access_token}` })).status;

  const first = await control("POST", "/logins");
  expect(await me(first)).toBe(200);
  await control("POST", "/logins/expire");
  expect(await me(first)).toBe(401);
  const second = await refresh(first.refresh_token);
  expect([await me(second), second.expires_in]).toEqual([200, 1800]);
  expect(await refresh(first.refresh_token)).toEqual({ error: "invalid_grant" });
  expect(await refresh(second.refresh_token)).toEqual({ error: "invalid_grant" });
  expect(await me(second)).toBe(401);
  expect(await me(await control("POST", "/logins", { lifetime: -1000 }))).toBe(401);
});

test("either spelling is accepted, and the header chooses the answer's", async () => {
  const { mock, base, seed, get, answer } = await session();
  const { id } = await seed("instances");
  const uuid = (await send(`${base}/instances/${id}`, "GET", undefined, { "X-API-Key": mock.apiKey })).body.id;
  expect(uuid).toMatch(/^[\da-f-]{36}$/);
  expect((await get(`/instances/${uuid}`)).id).toBe(id);
  expect(await answer("GET", `/instances/${id.replace("ins", "vol")}`)).toBe("404 NOT_FOUND");
});

test("paging is a switch, honours limit, and survives a deletion between pages", async () => {
  const { seed, get, set, control, answer } = await session();
  const made = await seed("instances", { name: "n", count: 5 });
  expect((await get("/instances?limit=1")).instances).toHaveLength(5);
  await set({ pageSize: 3 });
  const first = await get("/instances?limit=2");
  expect([first.instances.length, first.totalCount]).toEqual([2, 5]);
  await control("DELETE", `/objects/instances/${made[1].id}`);
  const last = await get(`/instances?limit=100&marker=${encodeURIComponent(first.nextMarker)}`);
  expect(last.instances.map(({ name }) => name)).toEqual(["n-2", "n-3", "n-4"]);
  expect(last).not.toHaveProperty("nextMarker");
  expect(await answer("GET", `/instances?marker=${first.nextMarker}`)).toBe("400 VALIDATION_ERROR");
  const { nextMarker } = await get("/v1/flavors");
  expect((await get(`/v1/flavors?marker=${encodeURIComponent(nextMarker)}`)).flavors[0].id).toBe("co1.large");
});

test("the tenant's default tags are served", async () => {
  const { get } = await session({ tenantDefaultTags: { team: "ops" } });
  expect(await get("/default-tags")).toEqual({ tags: { team: "ops" } });
});
