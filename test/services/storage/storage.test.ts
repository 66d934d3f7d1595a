import { expect, test } from "vitest";
import { cloud, expression, instance, PUBLIC_KEY, resource, WEB } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

const VOLUME = "frostmoln_volume.it";
const volume = (values) => resource(VOLUME, { name: "it", size_gb: 10, ...values });

test("shrinking a volume fails before any request", async () => {
  const { tf, mock, deploy } = await cloud();
  await deploy(volume({}));
  tf.configure(volume({ name: "renamed", size_gb: 5 }));
  await mock.forgetRequests();
  expect(await tf.fails("apply")).toContain("Error: A volume cannot shrink");
  expect(await mock.writes()).toEqual([]);
  expect(tf.attributes(VOLUME)).toMatchObject({ name: "it", size_gb: 10, description: null });
});

test("a volume outlives the snapshot that it came from, but another snapshot replaces it", async () => {
  const { tf, mock, deploy } = await cloud();
  const [first, second] = await mock.seed("snapshots", { volumeId: (await mock.seed("volumes")).id, count: 2 });
  await deploy(volume({ size_gb: 11, snapshot_id: first.id }));
  await mock.remove("snapshots", first.id);
  await tf.expectEmptyPlan();
  tf.configure(volume({ size_gb: 11, snapshot_id: second.id, allow_data_loss: true }));
  expect((await tf.plan()).actions).toEqual({ [VOLUME]: "replace" });
  expect((await deploy(volume({ size_gb: 11, encrypted: false, volume_type: "ssd" }))).text).toContain(
    "0 added, 1 changed, 0 destroyed",
  );
});

test("a restore that comes out empty fails the apply, and the volume is in state as tainted", async () => {
  const { tf, mock } = await cloud({ dropKeys: ["snapshotId"] });
  const { id } = await mock.seed("snapshots", { volumeId: (await mock.seed("volumes")).id });
  tf.configure(volume({ size_gb: 11, snapshot_id: id }));
  expect(await tf.fails("apply")).toMatch(/does not show the snapshot\s+\S+\s+as\s+its\s+source/);
  const empty = (await mock.objects("volumes")).find(({ name }) => name === "it");
  expect(tf.instances()[VOLUME]).toMatchObject({ status: "tainted", attributes: { id: empty.id } });

  await mock.set({ dropKeys: [] });
  expect((await tf.apply()).text).toContain("1 added, 0 changed, 1 destroyed");
  expect((await mock.object("volumes", tf.attributes(VOLUME).id)).sourceSnapshotId).toBe(id);
});

test("a snapshot imports by its bare ID too", async () => {
  const { tf, mock } = await cloud({ pageSize: 1 });
  const [, second] = await mock.seed("volumes", { count: 2 });
  const { id } = await mock.seed("snapshots", { name: "it", volumeId: second.id, description: "unmanaged" });
  tf.configure(resource("frostmoln_snapshot.it", { name: "it", volume_id: second.id }));
  await tf.ok("import", "frostmoln_snapshot.it", id);
  await tf.expectEmptyPlan();
});

test("a destroy does not detach a volume that has moved to another instance", async () => {
  const { tf, mock, deploy } = await cloud();
  const [[ours, theirs], { id }] = [await mock.seed("instances", { count: 2 }), await mock.seed("volumes")];
  await deploy(resource("frostmoln_volume_attachment.it", { volume_id: id, instance_id: ours.id }));
  await mock.patch("volumes", id, { instanceId: theirs.id });
  await tf.destroy("-refresh=false");
  expect((await mock.object("volumes", id)).attachments).toMatchObject([{ instanceId: theirs.id }]);
});

test("replacing an SSH key does not replace an instance that names it by its ID", async () => {
  const { tf, deploy } = await cloud();
  const stack = (public_key) =>
    resource("frostmoln_ssh_key.it", { name: "me", public_key }) +
    instance({ ssh_key_names: expression("[frostmoln_ssh_key.it.id]") });
  await deploy(stack(PUBLIC_KEY));
  const { id } = tf.attributes(WEB);
  expect((await deploy(stack(PUBLIC_KEY.replace("ER test", "IR test")))).text).toContain(
    "1 added, 0 changed, 1 destroyed",
  );
  expect(tf.attributes(WEB).id).toBe(id);
});
