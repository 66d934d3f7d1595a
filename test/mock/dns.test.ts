import { expect, test } from "vitest";
import { session } from "./session";

const ZONE = { name: "example.com.", email: "ops@example.com" };
const WWW = { name: "www", type: "A", records: ["192.0.2.2", "192.0.2.1"] };

async function withZone(settings = {}) {
  const mock = await session(settings);
  const { body: zone } = await mock.api("POST", "/dns/zones", { ...ZONE, name: " Example.COM ", ttl: 600 });
  return { ...mock, zone, path: `/dns/zones/${zone.id}`, records: `/dns/zones/${zone.id}/records` };
}

test("a zone's name is normalised and unique, and a new zone gets other name servers", async () => {
  const { zone, path, api, answer, get } = await withZone();
  expect(zone).toMatchObject({ ...ZONE, id: expect.stringMatching(/^dnz_/), type: "primary", status: "active" });
  expect(await answer("POST", "/dns/zones", ZONE)).toBe("409 conflict");
  expect(await answer("POST", "/dns/zones", { ...ZONE, name: "a b" })).toBe("400 VALIDATION_ERROR");
  expect(await answer("PUT", path, { tags: { frostmoln_x: "" } })).toBe("400 VALIDATION_ERROR");
  expect((await get("/dns/zones?name=example.com.")).zones).toEqual([zone]);
  expect((await get("/dns/zones?name=other.com.")).zones).toEqual([]);
  expect(await answer("DELETE", path)).toBe("204");
  const { status, body } = await api("POST", "/dns/zones", ZONE);
  expect([status, body.ttl]).toEqual([201, 3600]);
  expect(body.nameServers).not.toEqual(zone.nameServers);
});

test("a record write moves the zone, but a change of tags does not", async () => {
  const { zone, path, records, api, get, settle } = await withZone();
  const { body: record } = await api("POST", records, { ...WWW, comment: "web" });
  expect(record).toMatchObject({ zoneId: zone.id, ttl: 600, comment: "web", records: ["192.0.2.1", "192.0.2.2"] });
  expect(await get(path)).toMatchObject({ status: "pending", serial: zone.serial + 1, recordCount: 1 });
  await settle();
  await api("PUT", `${records}/${record.id}`, { tags: { a: "1" } });
  expect(await get(path)).toMatchObject({ status: "active", serial: zone.serial + 1 });
  expect((await get(`${records}?tag=a=1`)).records).toHaveLength(1);
  expect((await get(`${records}?tag=a=2`)).records).toEqual([]);
  expect((await api("PUT", `${records}/${record.id}`, { ...WWW, comment: "" })).body).not.toHaveProperty("comment");
  await api("DELETE", `${records}/${record.id}`);
  expect(await get(path)).toMatchObject({ status: "pending", serial: zone.serial + 3, recordCount: 0 });
});

test("records that clash or are malformed are refused", async () => {
  const { records, answer } = await withZone();
  for (const [change, verdict] of [
    [{}, "201"],
    [{}, "409 conflict"],
    [{ type: "CNAME", records: ["a.example.com."] }, "409 conflict"],
    [{ name: "alias", type: "CNAME", records: ["a.example.com."] }, "201"],
    [{ name: "alias" }, "409 conflict"],
    [{ name: "b", records: [] }, "400 VALIDATION_ERROR"],
    [{ name: "b", records: ["192.0.2"] }, "400 VALIDATION_ERROR"],
    ...["b.", "miljö", "a b", "a..b", "b".repeat(64)].map((name) => [{ name }, "400 VALIDATION_ERROR"]),
    ...["*", "*.b", "_sip._tcp"].map((name) => [{ name }, "201"]),
    [{ name: "@", type: "CNAME", records: ["a.example.com."] }, "409 conflict"],
    [{ name: "c", type: "CNAME", records: ["a.example.com.", "b.example.com."] }, "400 VALIDATION_ERROR"],
    [{ name: "c", type: "CNAME", records: ["https://example.com"] }, "400 VALIDATION_ERROR"],
    [{ type: "MX", records: ["mail.example.com."] }, "400 VALIDATION_ERROR"],
    [{ type: "MX", records: ["10 mail.example.com.", "0 ."] }, "201"],
    [{ type: "SRV", records: ["1 2 70000 sip.example.com."] }, "400 VALIDATION_ERROR"],
    [{ type: "SRV", records: ["1 2 5060 sip.example.com."] }, "201"],
    [{ type: "CAA", records: ["letsencrypt.org"] }, "400 VALIDATION_ERROR"],
    [{ type: "AAAA" }, "400 VALIDATION_ERROR"],
    [{ type: "AAAA", records: ["2001:db8::1"] }, "201"],
  ]) {
    expect(await answer("POST", records, { ...WWW, ...change }), JSON.stringify(change)).toBe(verdict);
  }
});

test("CAA values lose their quotes, and TXT values keep them", async () => {
  const { records, api } = await withZone();
  const sent = ['0 iodef ""', '0  issue "letsencrypt.org"', '0 issuewild "a"b"'];
  const stored = async (type) => (await api("POST", records, { name: "@", type, records: sent })).body.records;
  expect(await stored("CAA")).toEqual([sent[0], "0 issue letsencrypt.org", sent[2]]);
  expect(await stored("TXT")).toEqual(sent.toSorted());
});

test("a zone's PUT can answer bare, and its delete takes the records", async () => {
  const { zone, path, api, get, seed, control } = await withZone({ dnsBareZoneUpdates: true });
  await seed("dnsRecords", { zoneId: zone.id });
  const { body } = await api("PUT", path, { email: "new@example.com", description: "" });
  expect([body.email, body.recordCount, body.nameServers]).toEqual(["new@example.com", 0, undefined]);
  expect(await get(path)).toMatchObject({ recordCount: 1, nameServers: zone.nameServers });
  await api("DELETE", path);
  expect(await control("GET", "/objects/dnsRecords")).toEqual([]);
});

test("a PUT resets what it leaves out, unless it has only a record's tags", async () => {
  const { path, records, api, answer, set } = await withZone();
  const given = { ttl: 60, comment: "web" };
  const record = `${records}/${(await api("POST", records, { ...WWW, ...given })).body.id}`;
  expect((await api("PUT", record, { tags: { a: "1" } })).body).toMatchObject(given);
  expect(await answer("PUT", record, { ttl: 30 })).toBe("400 VALIDATION_ERROR");
  const { ttl, comment } = (await api("PUT", record, { records: WWW.records })).body;
  expect([ttl, comment]).toEqual([600, undefined]);
  expect((await api("PUT", path, { email: ZONE.email })).body.ttl).toBe(3600);
  await set({ absentKeys: "keep" });
  expect((await api("PUT", record, { comment: "new" })).body).toMatchObject({ ttl: 600, comment: "new" });
});
