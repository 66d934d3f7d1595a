import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cloud, instance, seedNetwork, WEB } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

test("terraform query turns a tenant into configuration that imports with no change", async () => {
  const { tf, mock } = await cloud({ cli: "modern", pageSize: 2 });
  const { seedInstance } = await seedNetwork(mock);
  const [machine] = await seedInstance({ count: 3, tags: { role: "web" }, userData: "#!/bin/sh\n" });
  await mock.seed("publicIps", { instanceId: machine.id });
  await mock.seed("volumes", { name: "disk", description: "data" });
  tf.copy("examples/query");
  await tf.ok("query", "-generate-config-out=generated.tf");
  expect(readFileSync(join(tf.dir, "generated.tf"), "utf8")).toContain('role = "web"');

  // The tenant's default security group is the tenth.
  expect((await tf.apply()).text).toMatch(/10 imported, 0 added, 0 changed, 0 destroyed/);
  expect(await mock.writes()).toEqual([]);
  await tf.expectEmptyPlan();
});

test("a list takes filters, and stops paging at its limit", async () => {
  const { tf, mock } = await cloud({ cli: "modern", pageSize: 2 });
  await mock.seed("instances", { name: "web", count: 20, tags: { role: "web" } });
  await mock.seed("instances", { name: "db", tags: { role: "db" } });
  const query = async (body) => {
    tf.write("main.tfquery.hcl", `list "frostmoln_instance" "it" {\nprovider = frostmoln\n${body}\n}`);
    await mock.forgetRequests();
    return [...(await tf.ok("query")).stdout.matchAll(/id=\S+\s+(\S+)/g)].map(([, name]) => name);
  };
  expect(await query('config {\ntags = { role = "db" }\n}')).toEqual(["db"]);
  expect(await query('config {\nname = "web-7"\n}')).toEqual(["web-7"]);
  expect(await query("limit = 3")).toEqual(["web-0", "web-1", "web-2"]);
  expect((await mock.requests()).filter(({ path }) => path.endsWith("/instances"))).toHaveLength(2);
});

test("the power action stops, starts and restarts, and waits for the status", async () => {
  const { tf, mock, deploy } = await cloud({ cli: "modern", operationTime: 100 });
  const actions = ["start", "stop", "restart"].map(
    (verb) =>
      `action "frostmoln_instance_power" "${verb}" {\nconfig {\ninstance_id = ${WEB}.id\noperation = "${verb}"\n}\n}`,
  );
  await deploy(instance(), ...actions);
  const { id } = tf.attributes(WEB);
  const invoke = async (verb) => {
    await mock.forgetRequests();
    const { text } = await tf.apply(`-invoke=action.frostmoln_instance_power.${verb}`);
    const calls = (await mock.writes()).map((write) => write.split("/").at(-1));
    return { text, calls, status: (await mock.object("instances", id)).status };
  };
  expect(await invoke("start")).toEqual({
    calls: [],
    status: "ACTIVE",
    text: expect.stringContaining("web is ACTIVE already"),
  });
  expect(await invoke("restart")).toMatchObject({ calls: ["stop", "start"], status: "ACTIVE" });
  expect(await invoke("stop")).toMatchObject({ calls: ["stop"], status: "SHUTOFF" });
  await mock.fault({ path: "/start$", kind: "failOperation", error: "no host has room" });
  expect(await tf.fails("apply", "-invoke=action.frostmoln_instance_power.start")).toContain("no host has room");
});
