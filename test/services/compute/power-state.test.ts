import { expect, test } from "vitest";
import { inProcess, UBUNTU } from "../../support/in-process";

const WEB = "frostmoln_instance.web";

async function withInstance() {
  const { tf, mock } = await inProcess({ operationTime: 2000 });
  return {
    tf,
    mock,
    web: (values) => tf.configure({ [WEB]: { name: "web", flavor_id: "gp1.small", image_id: UBUNTU, ...values } }),
    statuses: async () => [tf.attributes(WEB).status, (await mock.objects("instances"))[0].status],
    steps: async () => (await mock.writes()).flatMap((write) => /(stop|start|resize)$/.exec(write)?.[0] ?? []),
  };
}

test("rule 23: an instance is made stopped, follows power_state, and is left alone without it", async () => {
  const { tf, mock, web, statuses, steps } = await withInstance();
  await web({ power_state: "stopped" }).apply();
  expect(await statuses()).toEqual(["SHUTOFF", "SHUTOFF"]);
  await tf.expectEmptyPlan();
  await web({ power_state: "running" }).apply();
  expect(await statuses()).toEqual(["ACTIVE", "ACTIVE"]);

  await mock.patch("instances", tf.attributes(WEB).id, { status: "REBOOT" });
  await tf.expectEmptyPlan();
  const stopElsewhere = () => mock.patch("instances", tf.attributes(WEB).id, { status: "SHUTOFF" });
  await stopElsewhere();
  expect((await tf.apply()).actions).toEqual({ [WEB]: "update" });
  await stopElsewhere();
  await web({}).apply();
  await tf.expectEmptyPlan();
  await web({ power_state: "stopped" }).apply();
  expect(await steps()).toEqual(["stop", "start", "start"]);
});

test("rule 24: a resize comes after a stop and before a start, so the machine is not restarted for it", async () => {
  const { web, steps } = await withInstance();
  await web({}).apply();
  expect((await web({ power_state: "stopped", flavor_id: "gp1.medium" }).apply()).warnings).toEqual([]);
  await web({ power_state: "running" }).apply();
  expect(await steps()).toEqual(["stop", "resize", "resize", "start"]);
});

test("rule 25: a new instance that does not stop is kept, and the next apply stops it", async () => {
  const { tf, mock, web, statuses } = await withInstance();
  await mock.fault({ method: "POST", path: "/stop$", kind: "status", status: 403 });
  expect((await web({ power_state: "stopped" }).apply()).text).toContain("was not seen to stop");
  expect((await tf.apply()).actions).toEqual({ [WEB]: "update" });
  expect(await statuses()).toEqual(["SHUTOFF", "SHUTOFF"]);
});
