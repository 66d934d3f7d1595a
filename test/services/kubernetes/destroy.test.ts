import { expect, test } from "vitest";
import "../../support/in-process";
import { CLUSTERS } from "./seed";
import { withCluster } from "./world";

const volume = (pvcName, reclaimPolicy) => ({ name: pvcName, sizeGb: 5, pvcNamespace: "db", pvcName, reclaimPolicy });
const VOLUMES = [volume("scratch", "Delete"), volume("orders", "Retain")];

test.each(["keep", "delete"])("retained volumes stop a destroy until state says to %s them", async (choice) => {
  const { tf, mock, configure, patch, state } = await withCluster();
  const { id } = state();
  await patch({ volumes: VOLUMES });
  const text = await configure({ retained_volumes_on_destroy: choice }).fails("destroy");
  expect(text).toContain("db/orders, 5 GB, Retain");
  expect(text).not.toContain("scratch");
  await tf.apply();
  expect(await mock.writes()).toEqual([]);
  expect((await tf.destroy()).text.includes("are billed")).toBe(choice === "keep");
  expect(await mock.object("kubernetesClusters", id)).toMatchObject({ status: "deleted", retainedVolumes: choice });
});

test("nothing is deleted if the volumes cannot be listed, even after a 404", async () => {
  const { tf, mock } = await withCluster();
  await mock.fault({ path: "/persistent-volumes$", kind: "status", status: 404, body: { code: "not_found" } });
  expect(await tf.fails("destroy")).toContain("nothing was deleted");
  expect(await mock.writes()).toEqual([]);
});

test("a cluster that is being deleted is only waited for", async () => {
  const { tf, mock, state } = await withCluster();
  await mock.call("DELETE", `${CLUSTERS}/${state().id}`);
  await mock.forgetRequests();
  expect((await tf.destroy()).elapsed).toBeGreaterThan(50_000);
  expect(await mock.writes()).toEqual([]);
});

test("a delete that ends in error fails then, and the cluster stays in state", async () => {
  const { tf, mock, state } = await withCluster();
  await mock.fault({ method: "DELETE", kind: "failOperation", leaveBehind: true });
  const { ok, elapsed } = await tf.run("destroy");
  expect([ok, elapsed < 300_000, state().name]).toEqual([false, true, "it"]);
});
