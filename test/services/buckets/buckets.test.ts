import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";

const BUCKET = "frostmoln_bucket.it";
const CORS = "frostmoln_bucket_cors_configuration.it";
const LIFECYCLE = "frostmoln_bucket_lifecycle_configuration.it";
const name = "files";
const bucket = (values = {}) => ({ [BUCKET]: { name, ...values } });
const corsRule = { allowed_origins: ["https://app.example"], allowed_methods: ["GET"] };
const cors = (values = {}) => ({ [CORS]: { bucket: name, rules: [{ ...corsRule, ...values }] } });
const logs = { id: "logs", enabled: true, prefix: "logs/old/", expiration_days: 30 };
const lifecycle = (...rules) => ({ [LIFECYCLE]: { bucket: name, rules } });

async function withBucket(settings = {}) {
  const run = await inProcess(settings);
  await run.mock.seed("buckets", { name });
  return run;
}

test.each([
  [bucket({ storage_class: "standard" }), 'Did you mean "STANDARD"'],
  [bucket({ versioning: "disabled" }), "cannot return"],
  [bucket({ acl: "public" }), 'Did you mean "public-read"'],
  [bucket({ name: "s3://files" }), "name alone"],
  [bucket({ tags: { acl: "x" } }), "acl"],
  [{ [`data.${BUCKET}`]: { name: ".." } }, "name alone"],
  [cors({ allowed_methods: ["get"] }), 'Did you mean "GET"'],
  [cors({ allowed_origins: [] }), "must not be empty"],
  [lifecycle(), "at least one rule"],
  [lifecycle(logs, logs), "Two rules"],
  [lifecycle({ ...logs, expiration_days: 0 }), "at least 1"],
])("%j is refused at validation", async (block, cause) => {
  const { tf } = await inProcess();
  expect(await tf.configure(block).fails("validate")).toContain(cause);
});

test("a bucket can be created with versioning suspended, also if the answer is lost", async () => {
  const { tf, mock, deploy } = await inProcess();
  await mock.fault({ method: "POST", kind: "reset", afterEffect: true });
  await deploy(bucket({ versioning: "suspended" }));
  expect(await mock.writes()).toEqual(["POST /buckets", "PUT /buckets/files"]);
  expect((await mock.object("buckets", name)).versioning).toBe("suspended");
  await tf.expectEmptyPlan();
});

test("a plan that replaces or destroys a bucket counts its objects, and a typo replaces nothing", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(bucket());
  await mock.patch("buckets", name, { objectCount: 42 });
  expect(await tf.configure(bucket({ storage_class: "GLACIER" })).fails("plan")).toMatch(
    /storage_class changes.*42 objects/s,
  );
  expect(await tf.configure(bucket({ region: "swedn" })).fails("plan")).toContain('Did you mean "sweden"');
  expect(await tf.configure(bucket({ name: "My_Files" })).fails("plan")).toContain("lower-case");
  expect((await tf.configure({}).plan()).text).toContain("42 objects");
  expect(await tf.fails("apply")).toContain("empty the bucket first");
});

test("tags that were removed outside show as drift", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(bucket({ tags: { a: "b" } }));
  await mock.patch("buckets", name, { tags: {} });
  expect((await tf.plan()).actions).toEqual({ [BUCKET]: "update" });
});

test("a public bucket stays public without acl, or when that cannot be read, and the plan says so", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(bucket({ acl: "public-read" }));
  expect((await deploy(bucket({ tags: { a: "b" } }))).text).toContain("stays public");
  expect((await mock.requests()).find(({ method }) => method === "PUT").body).toEqual({ tags: { a: "b" } });
  await mock.set({ bucketAclUnreadable: true });
  expect((await tf.apply()).text).toContain("cannot be read just now");
  expect(tf.attributes(BUCKET).acl).toBe("public-read");
});

test("a bucket that a refresh could not see is not adopted, and the error advises an import", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(bucket());
  await mock.set({ storageAccountUnresolved: "buckets" });
  expect(await tf.plan()).toMatchObject({ actions: {}, text: expect.stringContaining("is still listed") });

  await mock.fault({
    method: "GET",
    path: "/buckets$",
    kind: "status",
    status: 200,
    body: { buckets: [] },
    times: "always",
  });
  expect(await tf.fails("apply")).toContain("import it by its name, files");
  expect(tf.instances()).toEqual({});
});

test("the data source has names of its own", async () => {
  const { tf, mock, deploy } = await withBucket();
  await mock.patch("buckets", name, { totalSize: 7 });
  await deploy({ [`data.${BUCKET}`]: { name } });
  expect(tf.attributes(`data.${BUCKET}`)).toMatchObject({
    id: name,
    default_storage_class: "STANDARD",
    total_size: 7,
    quota_bytes: null,
    tags: null,
    tenant_id: mock.tenantId,
  });
});

test.each([cors(), lifecycle(logs)])("only the bucket's own 404 shows that its rules are gone", async (block) => {
  const { tf, mock, deploy } = await withBucket();
  await deploy(block);
  await mock.set({ storageAccountUnresolved: "configurations" });
  expect(await tf.fails("plan")).toContain("storage account");
  await tf.fails("destroy", { refresh: false });
  await mock.remove("buckets", name);
  await tf.destroy({ refresh: false });
  expect(tf.instances()).toEqual({});
});

test("a CORS plan names the origins that it drops, and warns of writes from anywhere", async () => {
  const { tf, mock, deploy } = await withBucket();
  await mock.fault({ method: "GET", path: "/cors$", kind: "status", status: 403 });
  expect((await tf.configure(cors()).plan()).warnings).toEqual([]);
  expect((await deploy(cors())).text).toContain("https://portal.frostmoln.example");
  expect((await tf.plan()).warnings).toEqual([]);
  expect((await tf.configure(cors({ allowed_origins: ["https://new.example"] })).plan()).text).toContain(
    "https://app.example",
  );
  const { warnings } = await tf.configure(cors({ allowed_origins: ["*"], allowed_methods: ["GET", "PUT"] })).plan();
  expect(JSON.stringify(warnings)).toContain("It allows PUT from");
  expect(warnings).toHaveLength(1);
});

test("a lifecycle plan names the rules that it overwrites", async () => {
  const { mock, deploy } = await withBucket();
  await mock.seed("bucketLifecycleConfigurations", { bucket: name });
  expect((await deploy(lifecycle(logs))).text).toMatch(/overwrites the lifecycle rules.*"seeded"/s);
});

test("a lifecycle plan warns of each change that deletes more, and of no other", async () => {
  const { tf, deploy } = await withBucket();
  const yearly = { id: "yearly", enabled: true, expiration_days: 365 };
  const off = { id: "off", enabled: false, prefix: "tmp/", expiration_days: 1 };
  await deploy(lifecycle(logs, yearly, off));
  const warningsFor = async (...rules) => (await tf.configure(lifecycle(...rules)).plan()).text;
  const wider = [
    [{ ...logs, id: "new", prefix: undefined }, '"new" expires objects in the whole bucket'],
    [{ ...logs, prefix: undefined }, '"logs" expires objects in the whole bucket'],
    [{ ...logs, prefix: "logs/" }, 'under "logs/"'],
    [{ ...logs, prefix: "data/" }, 'under "data/"'],
    [{ ...logs, expiration_days: 3 }, 'under "logs/old/"'],
    [{ ...logs, noncurrent_version_expiration_days: 400 }, 'under "logs/old/"'],
    [{ ...off, enabled: true }, 'under "tmp/"'],
  ];
  for (const [one, warning] of wider) expect(await warningsFor(one, yearly)).toContain(warning);
  const harmless = [
    { ...logs, id: "renamed" },
    { ...logs, prefix: "logs/old/a" },
    { ...logs, expiration_days: 31 },
    { ...logs, prefix: "data/", expiration_days: 365 },
    { ...logs, prefix: undefined, enabled: false },
    { id: "uploads", enabled: true, abort_incomplete_multipart_upload_days: 1 },
  ];
  for (const one of harmless) expect(await warningsFor(one, yearly), JSON.stringify(one)).toBe("");
});

test("lifecycle rules in another order are the same after a lost answer, and are not written again", async () => {
  const { tf, mock, deploy } = await withBucket({ respell: true });
  const rules = [logs, { ...logs, id: "other", prefix: "tmp/" }];
  await mock.fault({ method: "PUT", path: "/lifecycle$", kind: "reset", afterEffect: true });
  await deploy(lifecycle(...rules));
  await tf.configure(lifecycle(...rules.toReversed())).expectEmptyPlan();
});

test("lifecycle rules may come back in another order, and a disabled one is sent as such", async () => {
  const { tf, deploy } = await withBucket({ lifecycleRulesSorted: true });
  const rules = [logs, { ...logs, id: "first", enabled: false }];
  await deploy(lifecycle(...rules));
  await tf.expectEmptyPlan();
});
