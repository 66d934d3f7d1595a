import { expect, test } from "vitest";
import { inProcess, ref } from "../../support/in-process";
import { editReplies, editState } from "../../support/managed";

const RECORD = "frostmoln_dns_record.it";
const LONG = `v=DKIM1; n="a\\b"; p=${"é".repeat(200)}`;

async function withZone(settings = {}) {
  const world = await inProcess(settings);
  const zone_id = (await world.mock.seed("dnsZones", { name: "example.com." })).id;
  const record = (values = {}) =>
    world.tf.configure({ [RECORD]: { zone_id, name: "www", type: "A", records: ["192.0.2.1"], ...values } });
  return { ...world, zone_id, record };
}

test.each([
  ["AAAA", "2001:0DB8:0:0:0:0:0:1", "2001:db8:0::2"],
  ["CNAME", "Web.Example.org"],
  ["MX", "10 Mail.Example.org", "20 backup.example.org."],
  ["SRV", "10 5 5060 SIP.example.org"],
  ["NS", "NS1.example.org"],
  ["PTR", "Host.example.org"],
  ["TXT", LONG, "short"],
  ["CAA", '0 issue "ca.example"', '0 iodef "mailto:a@example.com"'],
])("%s values in the platform's spelling are no change, after a lost answer or an import", async (type, ...records) => {
  const { tf, mock, record, zone_id } = await withZone({ respell: true });
  await mock.fault({ method: "POST", path: "/records$", kind: "reset", afterEffect: true });
  await record({ type, records }).apply();
  await tf.expectEmptyPlan();
  await record({ type, records, ttl: 60 }).apply();
  await tf.expectEmptyPlan();

  const { id } = tf.attributes(RECORD);
  tf.forget(RECORD);
  await mock.forgetRequests();
  await tf.apply({ import: { [RECORD]: `${zone_id}/${id}` } });
  expect(tf.attributes(RECORD).records).not.toContain(records[0]);
  expect(await mock.writes()).toEqual([]);
  await tf.expectEmptyPlan();
});

test.each([
  ["AAAA", "2001:db8::1", "2001:db8::1:0"],
  ["MX", "10 mail.example.org.", "20 mail.example.org."],
  ["CNAME", "web.example.org", "web.example.org."],
  ["CNAME", "web.", "web"],
  ["TXT", "Token", "token"],
  ["TXT", '"v=spf1 -all"', "v=spf1 -all"],
  ["TXT", "a".repeat(300), `"${"a".repeat(255)}" "${"a".repeat(45)}"`],
  ["CAA", "0 issue ca.example", "128 issue ca.example"],
])("an edit of a %s value that may mean something else is sent (%#)", async (type, before, after) => {
  const { tf, mock, record } = await withZone();
  await record({ type, records: [before] }).apply();
  await record({ type, records: [after] }).apply();
  expect((await mock.object("dnsRecords", tf.attributes(RECORD).id)).records).toEqual([after]);
});

const valued = (type, ...records) => ({ type, records });

test.each([
  [{ name: "www.example.com" }, 'would answer for www.example.com.example.com. Write "www"'],
  [{ name: "a.b.example.com." }, 'Write "a.b"'],
  [{ name: "example.com" }, 'Write "@"'],
  [{ name: "www." }, "no final dot"],
  [{ name: "*.räksmörgås" }, 'Write "*.xn--rksmrgs-5wao1o"'],
  [{ name: "a".repeat(64) }, "1 to 63"],
  [{ name: "my site" }, "letters, digits"],
  [{ name: "@", ...valued("CNAME", "web.example.org.") }, "SOA and NS"],
  [valued("CNAME", "a.example.org.", "b.example.org."), "A CNAME has one value"],
  [valued("CNAME", "https://example.org/"), "no scheme"],
  [valued("CNAME", "192.0.2.1"), "A or AAAA record"],
  [valued("NS", "ns.exämple.org."), "xn--"],
  [valued("MX", "mail.example.com."), "Write a priority and a host name"],
  [valued("MX", "70000 mail.example.com."), "up to 65535"],
  [valued("SRV", "10 5060 sip.example.com."), "a priority, a weight, a port and a host name"],
  [valued("CAA", 'issue "ca.example"'), "flags from 0 to 255"],
])("a mistake fails the plan of a create and of a replacement (%#)", async (mistake, cause) => {
  const { record } = await withZone();
  expect(await record(mistake).fails("plan")).toContain(cause);
  await record().apply();
  expect(await record(mistake).fails("plan")).toContain(cause);
});

test("unusual names and values that are right pass", async () => {
  const { record } = await withZone();
  const names = ["*", "*.dev", "_sip._tcp", "myexample.com", "example.com.dev"].map((name) => ({ name }));
  for (const values of [...names, valued("MX", "0 ."), valued("CNAME", "web"), valued("CAA", '0 issue ";"')]) {
    expect((await record(values).apply()).warnings).toEqual([]);
  }
});

test("a malformed new value is not sent in an update", async () => {
  const { mock, record } = await withZone();
  await record(valued("MX", "10 mail.example.com.")).apply();
  await mock.forgetRequests();
  expect(await record(valued("MX", "mail.example.com.")).fails("apply")).toContain("a priority");
  expect(await mock.writes()).toEqual([]);
});

test("a name that repeats a zone of the same run is refused before the record is made", async () => {
  const { tf, mock } = await inProcess();
  tf.configure({
    "frostmoln_dns_zone.it": { name: "example.com.", email: "a@example.com" },
    [RECORD]: { zone_id: ref("frostmoln_dns_zone.it.id"), name: "www.example.com", ...valued("A", "192.0.2.1") },
  });
  expect(await tf.fails("apply")).toContain('Write "www"');
  expect(await mock.objects("dnsRecords")).toEqual([]);
});

test("a record that exists is planned, tagged and destroyed although a new one like it would be refused", async () => {
  const { tf, mock, record } = await withZone();
  await record(valued("MX", "10 mail.example.com.")).apply();
  const mistakes = { name: "www.example.com", ...valued("MX", "mail.example.com.") };
  editState(tf, RECORD, mistakes);
  editReplies(mock, /\/records\/[^/]+$/, (reply) => ({ ...reply, ...mistakes }));
  await record(mistakes).expectEmptyPlan();
  expect((await record({ ...mistakes, tags: { a: "b" } }).apply()).actions).toEqual({ [RECORD]: "update" });
  await tf.destroy();
});
