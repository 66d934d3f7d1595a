import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";
import { editState, seedPlace } from "../../support/managed";

const WEB = "frostmoln_instance.web";
const [UBUNTU, DEBIAN] = [1, 3].map((number) => `11111111-0000-4000-8000-00000000000${number}`);

async function withNetwork() {
  const world = await inProcess();
  const { mock } = world;
  const place = await seedPlace(mock);
  const usual = { name: "web", flavor_id: "gp1.small", image_id: UBUNTU, ...place };
  const security_groups = [(await mock.seed("securityGroups")).id];
  return {
    ...world,
    web: (values = {}) => ({ [WEB]: { ...usual, security_groups, ...values } }),
    seed: (name, { vpc_id, subnet_id } = place) => mock.seed("instances", { name, vpcId: vpc_id, subnetId: subnet_id }),
  };
}

test("a name without an ASCII letter or digit fails the plan of a new instance, but never holds up one that exists", async () => {
  const { tf, mock, deploy, web } = await withNetwork();
  for (const name of ["åäö", "---", "日本"])
    expect(await tf.configure(web({ name })).fails("plan")).toContain("no ASCII letter or digit");
  await deploy(web({ name: "å1" }));
  expect((await tf.configure(web({ name: "åäö" })).plan()).text).toContain("no ASCII letter or digit");

  await mock.patch("instances", tf.attributes(WEB).id, { name: "åäö" });
  editState(tf, WEB, { name: "åäö" });
  expect(await tf.plan()).toMatchObject({ actions: {}, warnings: [] });
  expect(await tf.fails("plan", { replace: [WEB] })).toContain("no ASCII letter or digit");
  await tf.destroy();
});

test.each([{}, { vpc_id: null }])("the plan sees that another instance of the VPC has the label: %j", async (place) => {
  const { tf, mock, web, seed } = await withNetwork();
  await seed("web-2", await seedPlace(mock));
  expect((await tf.configure(web({ name: "Web 2", ...place })).plan()).warnings).toEqual([]);
  const { id } = await seed("web-1");
  tf.configure(web({ name: "Web 1", ...place }));
  expect((await tf.plan()).text).toMatch(new RegExp(`label "web-1" is taken.*${id}`, "s"));
  expect(await tf.fails("apply")).toContain("Names are unique within a VPC");
});

test("a rename to a taken label warns, and a replacement fails before the old machine is destroyed", async () => {
  const { tf, deploy, web, seed } = await withNetwork();
  await seed("db");
  await deploy(web());
  expect((await tf.configure(web({ name: "DB" })).plan()).text).toContain('label "db" is taken');
  expect(await tf.configure(web({ name: "DB", image_id: DEBIAN })).fails("plan")).toContain('label "db" is taken');
  // An instance is not its own rival.
  for (const values of [{ name: "Web" }, { image_id: DEBIAN }])
    expect((await deploy(web(values))).text).not.toContain("is taken");
});

test("many new instances share one list, and a plan goes on without it", async () => {
  const { tf, mock, web } = await withNetwork();
  tf.configure(Object.fromEntries(["a", "b", "c"].map((name) => [`frostmoln_instance.${name}`, web({ name })[WEB]])));
  await tf.plan();
  expect((await mock.requests()).filter(({ path }) => path.endsWith("/instances"))).toHaveLength(1);
  await mock.fault({ method: "GET", path: "/instances$", kind: "status", status: 403, times: "always" });
  expect((await tf.plan()).warnings).toEqual([]);
});

test.each([
  { console_password: "hunter2-hunter2" },
  { console_password_wo: "hunter2-hunter2", console_password_wo_version: "1" },
])("a machine is not destroyed for a console password that its new image cannot take: %j", async (password) => {
  const { tf, mock, deploy, web } = await withNetwork();
  const { id: image_id } = await mock.control("POST", "/images", { name: "appliance" });
  await deploy(web(password));
  expect(await tf.configure(web({ ...password, image_id })).fails("plan")).toContain("which user logs in");
  for (const values of [{ ...password, image_id: DEBIAN }, { image_id }])
    expect((await tf.configure(web(values)).plan()).actions).toEqual({ [WEB]: "replace" });
});
