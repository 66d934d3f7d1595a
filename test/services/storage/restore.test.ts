import { expect, test } from "vitest";
import { inProcess, ref } from "../../support/in-process";
import { editReplies, editState } from "../../support/managed";

const [VOLUME, SNAPSHOT, COPY] = ["frostmoln_volume.it", "frostmoln_snapshot.it", "frostmoln_volume.copy"];
const volume = (values = {}) => ({ [VOLUME]: { name: "it", size_gb: 100, ...values } });
const snapshot = { [SNAPSHOT]: { name: "it", volume_id: ref(`${VOLUME}.id`) } };

async function withSnapshot(settings = {}) {
  const world = await inProcess({ operationTime: 5000, ...settings });
  const { id } = await world.mock.seed("snapshots", { volumeId: (await world.mock.seed("volumes", { size: 100 })).id });
  return { ...world, id, copy: (values = {}) => volume({ size_gb: 101, snapshot_id: id, ...values }) };
}

test("a snapshot's sizes say how large its copy must be, and the copy is made from it", async () => {
  const { tf, mock, deploy } = await inProcess();
  const copy = { name: "copy", size_gb: ref(`${SNAPSHOT}.min_volume_size_gb`), snapshot_id: ref(`${SNAPSHOT}.id`) };
  await deploy({ ...volume(), ...snapshot, [COPY]: copy });
  const { id, ...sizes } = tf.attributes(SNAPSHOT);
  expect(tf.attributes(VOLUME)).toMatchObject({ size_gb: 100, size_bytes: 100_931_731_456 });
  expect(sizes).toMatchObject({ size_gb: 94, size_bytes: 100_931_731_456, min_volume_size_gb: 101 });
  const { body } = (await mock.requests()).find((request) => request.body?.name === "copy");
  expect(body).toEqual({ name: "copy", size: 101, snapshotId: id, encrypted: false });
  expect((await mock.object("volumes", tf.attributes(COPY).id)).sourceSnapshotId).toBe(id);
  expect(await tf.plan()).toMatchObject({ actions: {}, warnings: [] });
});

test.each([
  [{ minVolumeSizeGb: 0 }, { size_bytes: 100_931_731_456, min_volume_size_gb: 101 }],
  [{ minVolumeSizeGb: 120 }, { min_volume_size_gb: 120 }],
  [
    { minVolumeSizeGb: undefined, sizeBytes: 0 },
    { size_bytes: null, min_volume_size_gb: null },
  ],
])("a snapshot that shows %j has %j", async (shown, attributes) => {
  const { tf, mock, deploy } = await inProcess();
  editReplies(mock, /\/snapshots\/[^/]+$/, (reply) => ({ ...reply, ...shown }));
  await deploy({ ...volume(), ...snapshot });
  expect(tf.attributes(SNAPSHOT)).toMatchObject(attributes);
});

test("a new volume that shows another source fails the apply", async () => {
  const { tf, mock, copy } = await withSnapshot();
  editReplies(mock, /\/volumes\/[^/]+$/, (reply) => ({ ...reply, sourceSnapshotId: "snap_other" }));
  expect(await tf.configure(copy()).fails("apply")).toContain("does not show the snapshot");
});

test("a volume that was restored empty is warned of, and never replaced for it", async () => {
  const { tf, mock, deploy, copy, id } = await withSnapshot();
  await deploy(volume());
  editState(tf, VOLUME, { snapshot_id: id, size_bytes: null });
  await mock.forgetRequests();
  expect(await deploy(copy({ size_gb: 100 }))).toMatchObject({
    actions: {},
    text: expect.stringMatching(/probably not restored.*Keep the snapshot/s),
  });
  expect(tf.attributes(VOLUME).snapshot_id).toBe(id);
  expect((await deploy(volume())).actions).toEqual({ [VOLUME]: "update" });
  expect(await tf.plan()).toMatchObject({ actions: {}, warnings: [] });
  expect(await mock.writes()).toEqual([]);
});

test("a volume is not destroyed for a restore that would fail", async () => {
  const { tf, mock, deploy, copy, id } = await withSnapshot();
  await deploy(volume());
  expect(await tf.configure(copy({ size_gb: 100 })).fails("plan")).toContain("needs 101 GB");
  await deploy(copy({ allow_data_loss: true }));
  await mock.remove("snapshots", id);
  expect(await tf.fails("plan", { replace: [VOLUME] })).toContain(`There is no snapshot ${id}`);
  await tf.expectEmptyPlan();
  await tf.destroy();
});

test("a resize changes size_bytes, and one within what an older volume has is warned of", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(volume());
  const renamed = await tf.configure(volume({ name: "renamed" })).plan();
  expect(renamed.changes[VOLUME].after.size_bytes).toBe(100_931_731_456);
  expect((await deploy(volume({ size_gb: 101 }))).warnings).toEqual([]);
  expect(tf.attributes(VOLUME).size_bytes).toBe(95 * 2 ** 30);

  editReplies(mock, /\/volumes\/[^/]+$/, (reply) => ({ ...reply, sizeBytes: 101 * 2 ** 30 }));
  expect((await tf.configure(volume({ size_gb: 108 })).plan()).text).toContain("Set size_gb to 109 or more");
  expect((await tf.configure(volume({ size_gb: 109 })).plan()).warnings).toEqual([]);
});

test("the data source gives null for what the platform does not say", async () => {
  const { tf, mock, deploy } = await inProcess();
  const lookup = { [`data.${VOLUME}`]: { id: (await mock.seed("volumes", { size: 100 })).id } };
  await deploy(lookup);
  expect(tf.attributes(`data.${VOLUME}`).size_bytes).toBe(100_931_731_456);
  editReplies(mock, /\/volumes\/[^/]+$/, ({ iops, throughput, sizeBytes, ...reply }) => reply);
  await deploy(lookup);
  expect(tf.attributes(`data.${VOLUME}`)).toMatchObject({ iops: null, throughput: null, size_bytes: null });
});
