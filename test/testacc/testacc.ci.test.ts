// Short runs. whole-run.ci.test.ts has every service.
import { expect, test } from "vitest";
import { sweepCommand, testaccCommand } from "../../scripts/testacc/commands";
import { readDirectly } from "../../scripts/testacc/direct-read";
import { TAG } from "../../scripts/testacc/marks";
import { argumentsNotShown } from "../../scripts/testacc/shown";
import { PUBLIC_KEY } from "../support/cloud";
import { account } from "./support";

test("nothing is sent without TF_ACC=1, an endpoint and known services", async () => {
  const { mock, run } = await account();
  for (const command of [testaccCommand, sweepCommand]) {
    for (const TF_ACC of [undefined, "", "0"]) await expect(run(command, { TF_ACC })).rejects.toThrow("Set TF_ACC=1");
    for (const FROSTMOLN_API_ENDPOINT of [undefined, "", " "]) {
      // With no credential, even a broken guard sends nothing to the provider's default endpoint.
      const variables = { FROSTMOLN_API_ENDPOINT, FROSTMOLN_API_KEY: undefined };
      await expect(run(command, variables)).rejects.toThrow("Set FROSTMOLN_API_ENDPOINT");
    }
  }
  await expect(run(testaccCommand, { SERVICES: "dns,netwrok" })).rejects.toThrow(/"netwrok".* network,/);
  await expect(run(testaccCommand, { SERVICES: "," })).rejects.toThrow("not one of these");
  expect(await mock.requests()).toEqual([]);
});

test("a run that tests nothing fails, and says what it left out", async () => {
  const { mock, run } = await account();
  const { status, report } = await run(testaccCommand, { SERVICES: "tenant" });
  expect(status).toBe(1);
  expect(report).toContain("No example was run.");
  expect(report).toContain("tenant_default_tags it is a setting of the whole tenant");
  expect(await mock.writes()).toEqual([]);
});

test("a service passes, with the prefix and the tag on all that it makes", async () => {
  const { mock, run } = await account({ launchesProvider: true });
  const { status, log, report } = await run(testaccCommand, { SERVICES: " DNS, " });
  expect(report).toContain("dns_zone ok ok ok ok ok ok\ndns_record ok ok ok ok ok ok\n");
  expect(status).toBe(0);
  expect(log).toMatch(/^This costs money/);
  const creates = (await mock.requests()).filter(({ method }) => method === "POST").map(({ body }) => body);
  expect(creates).toMatchObject(Array(3).fill({ name: expect.stringMatching(/^tfacc-/), tags: TAG }));
  expect(await mock.everything()).toEqual([]);
});

test("a dropped snapshotId fails the restore, the other examples go on, and nothing is left", async () => {
  const { mock, run } = await account({ dropKeys: ["snapshotId"] });
  const { status, report } = await run(testaccCommand, { SERVICES: "storage" });
  expect(report).toMatch(/^volume_restore (ok )?FAILED/m);
  expect(report).toContain("\nvolume ok ok ok ok ok ok\n");
  expect(report).not.toMatch(/tfacc-|_[1-9A-Za-z]{22}|127\.0\.0\.1|Made by/);
  expect(status).toBe(1);
  expect(await mock.everything()).toEqual([]);
});

test("a lost snapshot or description is seen without the provider's own checks", async () => {
  const { mock, setup } = await account();
  const { id } = await mock.seed("volumes", { description: "kept" });
  const schema = { description: { optional: true }, snapshot_id: { optional: true } };
  async function notShown(sent) {
    const shown = await readDirectly(setup, "frostmoln_volume", { id, ...sent }, new AbortController().signal);
    return argumentsNotShown("frostmoln_volume", schema, sent, shown);
  }
  const snapshot = await mock.seed("snapshots", { volumeId: id });
  expect(await notShown({ description: "kept", snapshot_id: snapshot.id })).toEqual(["snapshot_id"]);
  expect(await notShown({ description: "lost", snapshot_id: null })).toEqual(["description"]);
});

test("Ctrl-C during an apply destroys what was made, and starts no other service", async () => {
  const { mock, run } = await account({ launchesProvider: true });
  await mock.fault({ method: "POST", path: "/records$", kind: "delay", ms: 200, afterEffect: true, times: "always" });
  const { status, log, report } = await run(testaccCommand, { SERVICES: "dns,secrets" }, (line, interrupt) => {
    if (line.includes("frostmoln_dns_zone.main: Creation complete")) interrupt();
  });
  expect(report).toContain("dns_zone - - - - - ok\n");
  expect(log).not.toContain("secrets: apply");
  expect(status).toBe(1);
  expect(await mock.everything()).toEqual([]);
});

test("the sweep deletes only what has both the prefix and the tag", async () => {
  const { mock, run } = await account();
  const ours = (name) => ({ name: `tfacc-0a1b2c-${name}`, tags: TAG });
  const volume = ({ name, tags }) => mock.seed("volumes", { name, metadata: tags });
  const vpc = await mock.seed("vpcs", ours("vpc"));
  await mock.seed("subnets", { ...ours("subnet"), vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  await mock.seed("sshKeys", { ...ours("key"), publicKey: PUBLIC_KEY });
  await mock.seed("publicIps", { tags: { ...TAG, name: "tfacc-0a1b2c-address" } });
  await volume(ours("volume"));

  // Deleting this VPC would take someone else's subnet with it.
  const shared = await mock.seed("vpcs", { ...ours("shared"), name: "tfacc-ffffff-shared" });
  const survivors = [
    shared,
    await mock.seed("subnets", { name: "theirs", tags: TAG, vpcId: shared.id, cidrBlock: "10.0.1.0/24" }),
    await mock.seed("sshKeys", { name: "tfacc-ffffff-key", publicKey: PUBLIC_KEY }),
    await mock.seed("publicIps", { tags: TAG }),
    await mock.seed("publicIps", { tags: { name: "tfacc-0a1b2c-only-prefix" } }),
    await volume({ name: "tfacc-0a1b2c-only-prefix" }),
    await volume({ name: "tfacc-0a1b2c-other-value", tags: { "made-by": "me" } }),
    await volume({ name: "only-tag-tfacc-0a1b2c-", tags: { ...TAG, name: "tfacc-0a1b2c-in-a-tag" } }),
  ];

  const { status, log } = await run(sweepCommand);
  const ids = (objects) => objects.map(({ id }) => id).sort();
  expect(ids(await mock.everything())).toEqual(ids(survivors));
  expect(log).toContain("Keeping frostmoln_vpc tfacc-ffffff-shared: it holds frostmoln_subnet theirs");
  expect(log).not.toContain("Error");
  expect(status).toBe(1);
});
