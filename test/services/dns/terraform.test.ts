import { expect, test } from "vitest";
import { cloud, resource } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

test("Terraform takes the platform's spellings for no change, and its plan names a record's mistakes", async () => {
  const { tf, mock, deploy } = await cloud({ respell: true });
  const zone_id = (await mock.seed("dnsZones", { name: "example.com." })).id;
  const record = (label, name, type, ...records) =>
    resource(`frostmoln_dns_record.${label}`, { zone_id, name, type, records });
  const caa = '0 issue "ca.example"';
  const { id } = await mock.seed("dnsRecords", { zoneId: zone_id, name: "@", type: "CAA", records: [caa] });
  const settled = [
    record("address", "www", "AAAA", "2001:0DB8:0:0:0:0:0:1"),
    record("text", "mail._domainkey", "TXT", "k".repeat(300)),
    record("imported", "@", "CAA", caa),
    `import {\nto = frostmoln_dns_record.imported\nid = "${zone_id}/${id}"\n}`,
  ];
  expect((await deploy(...settled)).text).toContain("1 imported, 2 added, 0 changed");
  await tf.expectEmptyPlan();

  const mistakes = [record("long", "app.example.com", "A", "192.0.2.1"), record("mail", "@", "MX", "mx.example.com.")];
  tf.configure([...settled, ...mistakes].join("\n"));
  const text = await tf.fails("plan");
  expect(text).toContain('Write "app"');
  expect(text).toContain("Write a priority and a host name");
});
