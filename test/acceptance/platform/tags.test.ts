import { expect, test } from "vitest";
import { cloud, defaultTags, expression, instance, resource, tagsOn, WEB } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

test("rules 17 and 18: defaults merge under tags, and keys set elsewhere survive", async () => {
  const { tf, mock, deploy } = await cloud({ tenantDefaultTags: { tenant: "t" } });
  const odd = { constructor: "c", toJSON: "j", "customer-id": "7" };
  const stored = async () => {
    const { frostmoln_id, frostmoln_type, ...rest } = (await mock.objects("instances"))[0].metadata;
    expect(frostmoln_id).toBeTruthy();
    return new Map(Object.entries(rest));
  };
  const expectTags = async (tags, all) => {
    expect(await stored()).toEqual(new Map(Object.entries(all)));
    expect(new Map(Object.entries(tf.attributes(WEB).tags_all))).toEqual(new Map(Object.entries(all)));
    expect(Object.keys(tf.attributes(WEB).tags ?? {}).sort()).toEqual(tags);
  };

  await deploy(defaultTags({ env: "default", team: "a", none: null }), instance({ tags: { env: "own", ...odd } }));
  await expectTags(["constructor", "customer-id", "env", "toJSON"], { env: "own", team: "a", tenant: "t", ...odd });

  const { id, private_ip } = tf.attributes(WEB);
  await mock.patch("instances", id, { addTags: { outside: "o" } });
  await tf.expectEmptyPlan();

  tf.configure(defaultTags({ env: "default", cost: "c" }) + instance({ tags: { role: "web" } }));
  const change = await tf.plannedChange(WEB);
  const all = { env: "default", cost: "c", role: "web", tenant: "t", outside: "o" };
  expect(change).toMatchObject({ actions: ["update"], after: { private_ip, status: "ACTIVE" } });
  expect(change.after.tags_all).toEqual(all);

  await mock.patch("instances", id, { addTags: { late: "between plan and apply" } });
  await tf.ok("apply", "saved.tfplan");
  await deploy(instance({ tags: {} }));
  await expectTags([], { tenant: "t", outside: "o", late: "between plan and apply" });
  expect(tf.attributes(WEB).tags).toEqual({});
  await tf.expectEmptyPlan();
});

test("the key __proto__ is a tag like any other", async () => {
  const { tf, mock, deploy } = await cloud();
  await deploy(
    resource("frostmoln_vpc.it", { name: "it", cidr: "10.0.0.0/16", tags: expression('{ "__proto__" = "p" }') }),
  );
  expect(Object.entries((await mock.objects("vpcs"))[0].tags)).toContainEqual(["__proto__", "p"]);
  await tf.expectEmptyPlan();
});

test("a default that the object already had is still removed with the default", async () => {
  const { mock, deploy } = await cloud();
  await deploy(instance({ tags: { env: "prod" } }));
  await deploy(defaultTags({ env: "prod" }), instance());
  await deploy(instance());
  expect(tagsOn((await mock.objects("instances"))[0])).toEqual({});
});

test("after an import, the first apply removes no tag, and later ones remove those that leave the configuration", async () => {
  const { mock, deploy } = await cloud();
  const { id } = await mock.seed("instances", { name: "web", tags: { mine: "1", theirs: "2" } });
  await deploy(instance({ tags: { mine: "1" } }), `import {\nto = ${WEB}\nid = "${id}"\n}`);
  expect(tagsOn(await mock.object("instances", id))).toEqual({ mine: "1", theirs: "2" });
  await deploy(instance());
  expect(tagsOn(await mock.object("instances", id))).toEqual({ theirs: "2" });
});

test("defaults that are unknown at plan are applied once they are known", async () => {
  const { tf, mock, deploy } = await cloud();
  await deploy(instance());
  await deploy(
    'resource "terraform_data" "run" {}',
    defaultTags(expression("{ run = terraform_data.run.id }")),
    instance(),
  );
  expect(tagsOn((await mock.objects("instances"))[0])).toEqual({ run: tf.attributes("terraform_data.run").id });
});

test("tags that the platform would refuse are refused at validation", async () => {
  const { tf } = await cloud();
  tf.configure(defaultTags({ Frostmoln_x: "1", "bad key": "1", value: "å" }) + instance());
  const defaults = await tf.fails("validate");
  for (const key of ["Frostmoln_x", "bad key", "value"]) expect(defaults).toContain(`Invalid default tag "${key}"`);

  tf.configure(
    [
      instance({ tags: { "app/name": "1", frostmoln_id: "1", long: "å".repeat(128) } }),
      instance({ tags: { empty: null } }, "", "frostmoln_instance.other"),
      resource("frostmoln_volume.it", { name: "it", size_gb: 1, tags: { "project-id": "1" } }),
    ].join("\n"),
  );
  const text = await tf.fails("validate");
  expect(text).toContain('Write "app:name" instead');
  for (const key of ["frostmoln_id", "project-id"])
    expect(text).toContain(`The tag "${key}" has a key that the platform reserves`);
  expect(text).toContain('The tag "long" has a value of more than 255 bytes');
  expect(text).toContain('Invalid tags["empty"]');
});
