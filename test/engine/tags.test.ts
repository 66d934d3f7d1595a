import { expect, test } from "vitest";
import { inProcess, tagsOn } from "../support/in-process";

const ADDRESS = "frostmoln_vpc.it";
const VPC = { name: "it", cidr: "10.0.0.0/16" };
const provider = { default_tags: { tags: { env: "prod", team: "core" } } };

/** Imports a VPC with these tags, into a configuration with those. */
async function imported(onObject, configured) {
  const { tf, mock } = await inProcess();
  const { id } = await mock.seed("vpcs", { name: "it", tags: onObject });
  const tagsNow = async () => tagsOn(await mock.object("vpcs", id));
  const configure = (tags) => tf.configure({ provider, [ADDRESS]: { ...VPC, tags } });
  const { actions } = await configure(configured).apply({ import: { [ADDRESS]: id } });
  return { tf, configure, tagsNow, actions };
}

test("an import puts into tags all that is not a default with the same value", async () => {
  const onObject = { env: "prod", team: "other", owner: "ann" };
  const { tf } = await imported(onObject, { team: "other", owner: "ann" });
  const asImported = tf.attributes(ADDRESS);
  expect(asImported.tags).toEqual({ team: "other", owner: "ann" });
  expect(asImported.tags_all).toEqual(onObject);
});

test("an object that has only the defaults is imported with no tags, and no change", async () => {
  const { tf, actions } = await imported(provider.default_tags.tags, undefined);
  expect(actions).toEqual({});
  expect(tf.attributes(ADDRESS).tags).toBeNull();
});

test("an imported tag stays if the configuration never had it, and goes if it is taken out later", async () => {
  const defaults = provider.default_tags.tags;
  const { tf, configure, tagsNow } = await imported({ ...defaults, ours: "1", theirs: "2" }, { ours: "1" });
  expect(await tagsNow()).toEqual({ ...defaults, ours: "1", theirs: "2" });
  expect(tf.attributes(ADDRESS).tags).toEqual({ ours: "1" });
  await tf.expectEmptyPlan();

  await configure(undefined).apply();
  expect(await tagsNow()).toEqual({ ...defaults, theirs: "2" });
});

test("an import plans nothing if the configuration has its tags, and a tag goes once an update has shown that", async () => {
  const defaults = provider.default_tags.tags;
  const tags = { one: "1", two: "2" };
  const { tf, tagsNow, actions } = await imported({ ...defaults, ...tags }, tags);
  expect(actions).toEqual({});
  await tf.expectEmptyPlan();

  const described = (kept) => tf.configure({ provider, [ADDRESS]: { ...VPC, description: "edited", tags: kept } });
  await described(tags).apply();
  await described({ one: "1" }).apply();
  expect(await tagsNow()).toEqual({ ...defaults, one: "1" });
});

test("until then, a tag that the configuration lacks stays, and the warning's steps remove it", async () => {
  const tags = { one: "1", two: "2" };
  const { tf, configure, tagsNow } = await imported({ ...provider.default_tags.tags, ...tags }, tags);
  await tf.apply();
  const { warnings } = await configure({ one: "1" }).apply();
  expect(warnings).toContainEqual(expect.stringContaining("stay on the object: two"));
  expect(await tagsNow()).toMatchObject(tags);
  await configure(tags).apply();
  await configure({ one: "1" }).apply();
  expect(await tagsNow()).not.toHaveProperty("two");
});

test("a resource's own tag wins over a default with the same key", async () => {
  const { mock, deploy } = await inProcess();
  await deploy({ provider, [ADDRESS]: { ...VPC, tags: { env: "test" } } });
  expect((await mock.objects("vpcs")).map(tagsOn)).toEqual([{ env: "test", team: "core" }]);
});
