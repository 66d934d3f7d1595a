import { expect, test } from "vitest";
import { writesOf } from "../../support/managed";
import { PG, withNetwork } from "./set-up";

const NINE = ["btree_gin", "btree_gist", "citext", "hstore", "ltree", "pg_trgm", "pgcrypto", "postgis", "vector"];
const POST = { method: "POST", path: "/extensions$" };

test("extensions are installed eight at a time, before others are removed, and stay when left out", async () => {
  const { tf, mock, deploy, pg } = await withNetwork({ operationTime: 60_000 });
  await deploy(pg({ extensions: ["timescaledb"] }));
  await mock.forgetRequests();
  expect((await deploy(pg({ extensions: NINE }))).text).toMatch(/no longer has timescaledb.*restarts the database/s);
  const sent = (await writesOf(mock)).map(([, { op, extensions }]) => `${op} ${extensions.length}`);
  expect(sent).toEqual(["install 8", "install 1", "remove 1"]);
  await tf.configure(pg()).expectEmptyPlan();
  await deploy(pg({ extensions: [] }));
  await tf.expectEmptyPlan();
});

test("an extension that is not on offer fails the plan, unless it is installed already", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  const text = await tf.configure(pg({ version: "18", extensions: ["hstor", "intagg", "timescaledb"] })).fails("plan");
  for (const part of ['Did you mean "hstore"', "intagg is deprecated", "not offered for PostgreSQL 18"])
    expect(text).toContain(part);
  expect(await tf.configure(pg({ ha_enabled: true, extensions: ["hstore"] })).fails("plan")).toContain("standby");

  await deploy(pg());
  await mock.patch("databases", tf.attributes(PG).id, { extensions: ["intagg"] });
  await mock.forgetRequests();
  await deploy(pg({ extensions: ["intagg"] }));
  await tf.expectEmptyPlan();
  expect(await tf.configure(pg({ name: "new", extensions: ["intagg", "hstor"] })).fails("plan")).toContain("hstore");
  expect(await mock.writes()).toEqual([]);
  await mock.set({ databaseExtensions: "emptyCatalog" });
  expect((await deploy(pg({ extensions: ["intagg", "hstore"] }))).text).toContain("could not be checked");
});

test("an extension that fails keeps a new instance, and an update shows why and stores the others", async () => {
  const { tf, mock, deploy, pg } = await withNetwork({ databaseExtensionFailures: { postgis: "out of disk" } });
  expect((await deploy(pg({ extensions: ["postgis"] }))).text).toContain("postgis: out of disk");
  const failed = await tf.configure(pg({ extensions: ["postgis", "hstore"] })).run("apply");
  expect([failed.actions, failed.errors.join()]).toEqual([{ [PG]: "update" }, expect.stringContaining("out of disk")]);
  expect(tf.attributes(PG).extensions).toEqual(["hstore"]);
  await mock.set({ databaseExtensionFailures: {}, readLag: 3000 });
  await tf.apply();
  expect(tf.attributes(PG).extensions.toSorted()).toEqual(["hstore", "postgis"]);
});

test.each([true, false])("a lost answer restarts the server once (after the effect: %s)", async (afterEffect) => {
  const { tf, mock, deploy, pg } = await withNetwork({ operationTime: 90_000 });
  await deploy(pg());
  await mock.fault({ ...POST, kind: "status", status: 500, afterEffect });
  await deploy(pg({ extensions: ["timescaledb"] }));
  expect((await mock.object("databases", tf.attributes(PG).id)).restarts).toBe(1);
  await tf.expectEmptyPlan();
});

test("an entry that failed because of another operation is asked for again", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg());
  await mock.patch("databases", tf.attributes(PG).id, { nextExtensionFailure: "another operation is already running" });
  await deploy(pg({ extensions: ["hstore"] }));
  await tf.expectEmptyPlan();
});

test("an extension that goes just before its removal is done with, and a 404 of the record keeps state", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg({ extensions: ["hstore", "ltree", "citext"] }));
  mock.when(POST, () => mock.patch("databases", tf.attributes(PG).id, { extensions: ["ltree", "citext"] }));
  await deploy(pg({ extensions: ["citext"] }));
  await tf.expectEmptyPlan();
  await mock.fault({ path: "/extensions$", kind: "routing404", times: "always" });
  await tf.expectEmptyPlan();
});
