import { expect, test } from "vitest";
import { inProcess, ref } from "../../support/in-process";

const [ZONE, RECORD] = ["frostmoln_dns_zone.it", "frostmoln_dns_record.it"];
const zone = (values = {}) => ({ [ZONE]: { name: "example.com.", email: "a@example.com", ...values } });
const record = (values = {}) => ({
  [RECORD]: { zone_id: ref(`${ZONE}.id`), name: "www", type: "A", records: ["192.0.2.1"], ...values },
});

test("a zone is updated while its records change, and its name servers stay known", async () => {
  const { tf, mock, deploy } = await inProcess({ dnsBareZoneUpdates: true });
  await deploy({ ...zone(), ...record() });
  const { name_servers } = tf.attributes(ZONE);
  expect(name_servers).toHaveLength(2);
  tf.configure({ ...zone({ email: "b@example.com" }), ...record({ records: ["192.0.2.2"] }) });
  const plan = await tf.plan();
  expect(plan.changes[ZONE].after.name_servers).toEqual(name_servers);
  await mock.seed("dnsRecords", { zoneId: tf.attributes(ZONE).id, name: "between-plan-and-apply" });
  await tf.apply({ plan });
  expect(tf.attributes(ZONE)).toMatchObject({ name_servers, email: "b@example.com" });
  await tf.apply({ refreshOnly: true });
  expect(tf.attributes(ZONE).record_count).toBe(2);
  await tf.expectEmptyPlan();
});

test("an update sends a zone's TTL again, and a record's values, TTL and comment together, but tags alone", async () => {
  const { tf, mock, deploy } = await inProcess();
  const content = { ttl: 60, comment: "web" };
  await deploy({ ...zone({ ttl: 600 }), ...record(content) });
  await mock.forgetRequests();
  const described = zone({ ttl: 600, description: "ours" });
  await deploy({ ...described, ...record({ ...content, ttl: 30 }) });
  await deploy({ ...described, ...record({ ...content, ttl: 30, tags: { a: "b" } }) });
  expect((await mock.requests()).filter(({ method }) => method === "PUT").map(({ body }) => body)).toEqual([
    { email: "a@example.com", description: "ours", ttl: 600 },
    { records: ["192.0.2.1"], ttl: 30, comment: "web" },
    { tags: { a: "b" } },
  ]);
  await tf.expectEmptyPlan();
});

test("a plan that replaces a zone says what goes with it", async () => {
  const { tf, deploy } = await inProcess();
  await deploy(zone());
  tf.configure(zone({ name: "example.org.", allow_data_loss: true }));
  expect((await tf.plan()).warnings).toEqual([expect.stringMatching(/name changes.*all its records.*name servers/s)]);
});

test("a quoted CAA value is no change, also after a lost answer, and another value is drift", async () => {
  const { tf, mock, deploy } = await inProcess();
  const caa = (...records) => ({ ...zone(), ...record({ name: "@", type: "CAA", records }) });
  await mock.fault({ method: "POST", path: "/records$", kind: "reset", afterEffect: true });
  await deploy(caa('0  issue "ca.example"', '0 issuewild ""'));
  const { id } = tf.attributes(RECORD);
  expect((await mock.object("dnsRecords", id)).records).toEqual(["0 issue ca.example", '0 issuewild ""']);
  await tf.expectEmptyPlan();

  await deploy(caa("0 issue ca.example"));
  await deploy(caa('0 issue "ca.example"'));
  await tf.expectEmptyPlan();
  await mock.patch("dnsRecords", id, { records: ["0 issue other.example"] });
  expect((await tf.plan()).actions).toEqual({ [RECORD]: "update" });
});

test("quotes count in a TXT value", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy({ ...zone(), ...record({ type: "TXT", records: ['0 a "b"'] }) });
  await mock.patch("dnsRecords", tf.attributes(RECORD).id, { records: ["0 a b"] });
  expect((await tf.plan()).actions).toEqual({ [RECORD]: "update" });
});

test("an empty description or comment stays empty, and a removed one is cleared", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy({ ...zone({ description: "" }), ...record({ comment: "" }) });
  await tf.expectEmptyPlan();
  expect([tf.attributes(ZONE).description, tf.attributes(RECORD).comment]).toEqual(["", ""]);
  await deploy({ ...zone({ description: "a" }), ...record({ comment: "a" }) });
  await deploy({ ...zone(), ...record() });
  expect((await mock.objects("dnsZones"))[0].description).toBeUndefined();
  expect((await mock.objects("dnsRecords"))[0].comment).toBeUndefined();
});

test("a change of a record's tags sends nothing else, so the zone's serial stays", async () => {
  const { mock, deploy } = await inProcess();
  await deploy({ ...zone(), ...record() });
  const [{ serial }] = await mock.objects("dnsZones");
  await deploy({ ...zone(), ...record({ tags: { a: "1" } }) });
  expect((await mock.requests()).findLast(({ method }) => method === "PUT").body).toEqual({ tags: { a: "1" } });
  expect((await mock.objects("dnsZones"))[0].serial).toBe(serial);
});

test("more than 32 tags with the defaults fails the plan", async () => {
  const { tf } = await inProcess();
  const tags = Object.fromEntries(Array.from({ length: 32 }, (_, index) => [`k${index}`, "v"]));
  tf.configure({ provider: { default_tags: { tags: { team: "a" } } }, ...zone(), ...record({ tags }) });
  expect(await tf.fails("plan")).toContain("there are 33");
});

test.each([
  [zone({ name: "Example.com" }), 'Write "example.com."'],
  [zone({ name: "exämple.com." }), "xn--"],
  [zone({ name: `${"a".repeat(64)}.com.` }), "1 to 63"],
  [zone({ name: "abc.".repeat(64) }), "at most 253"],
  [record({ name: "WWW" }), 'Write "www"'],
  [record({ name: "" }), 'write "@"'],
  [record({ type: "cname" }), 'Did you mean "CNAME"?'],
  [record({ records: [] }), "at least one value"],
  [record({ records: ["2001:db8::1"] }), "is not an IPv4 address"],
])("a mistake is refused at validation: %#", async (mistake, cure) => {
  const { tf } = await inProcess();
  tf.configure({ ...zone(), ...mistake });
  expect(await tf.fails("validate")).toContain(cure);
});

test("a second record of one name and type is refused, with the way out", async () => {
  const { tf, deploy } = await inProcess();
  await deploy({ ...zone(), ...record() });
  tf.configure({ ...zone(), ...record(), "frostmoln_dns_record.second": record({ records: ["192.0.2.9"] })[RECORD] });
  expect(await tf.fails("apply")).toContain("Put all values into one resource");
});

test("a zone is found by its name as people type it, and by its ID", async () => {
  const { tf, mock, deploy } = await inProcess();
  const { id, nameServers } = await mock.seed("dnsZones", { name: "example.com." });
  await deploy({ "data.frostmoln_dns_zone.name": { name: " Example.COM" }, "data.frostmoln_dns_zone.id": { id } });
  const found = { id, name_servers: nameServers, description: "", tags: null };
  expect(tf.attributes("data.frostmoln_dns_zone.name")).toMatchObject({ ...found, name: " Example.COM" });
  expect(tf.attributes("data.frostmoln_dns_zone.id")).toMatchObject({ ...found, name: "example.com." });
  expect((await mock.requests()).some(({ query }) => query.name === "example.com.")).toBe(true);

  tf.configure({ "data.frostmoln_dns_zone.name": { name: "exampel.com" } });
  expect(await tf.fails("plan")).toContain('Did you mean "example.com."?');
});
