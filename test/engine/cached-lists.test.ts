// A run shares the lists that it has read, but only until something changes.
import { expect, test } from "vitest";
import { inProcess } from "../support/in-process";

const email = "admin@example.com";
const FIRST = { "frostmoln_dns_zone.first": { name: "first.example.", email } };

test("a look-up after a write sees it", async () => {
  const { tf, deploy } = await inProcess();
  const name = "main.example.";
  await deploy({ "frostmoln_dns_zone.main": { name, email, description: "old" } });
  await deploy({
    ...FIRST,
    "data.frostmoln_dns_zone.before": { name, depends_on: ["frostmoln_dns_zone.first"] },
    "frostmoln_dns_zone.main": { name, email, description: "new", depends_on: ["data.frostmoln_dns_zone.before"] },
    "data.frostmoln_dns_zone.after": { name, depends_on: ["frostmoln_dns_zone.main"] },
  });
  expect(tf.attributes("data.frostmoln_dns_zone.before").description).toBe("old");
  expect(tf.attributes("data.frostmoln_dns_zone.after").description).toBe("new");
});

test("a look-up after an operation sees what it did, though the list was read while it ran", async () => {
  const { tf, deploy } = await inProcess({ operationTime: 60_000, latency: 100 });
  const name = "data";
  await deploy({ "frostmoln_volume.main": { name, size_gb: 10 } });
  await deploy({
    ...FIRST,
    "frostmoln_dns_zone.second": { name: "second.example.", email, depends_on: ["frostmoln_dns_zone.first"] },
    "frostmoln_volume.main": { name, size_gb: 20 },
    "data.frostmoln_volume.during": { name, depends_on: ["frostmoln_dns_zone.second"] },
    "data.frostmoln_volume.after": { name, depends_on: ["frostmoln_volume.main"] },
  });
  expect(tf.attributes("data.frostmoln_volume.during").size_gb).toBe(10);
  expect(tf.attributes("data.frostmoln_volume.after").size_gb).toBe(20);
});
