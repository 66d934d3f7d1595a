import { expect, test } from "vitest";
import { session } from "./session";

const DISK = { name: "data", size: 10, encrypted: false };

test("a volume gets a description and reserved keys, which an update cannot touch", async () => {
  const { create, api, answer } = await session();
  for (const change of [{ encrypted: true }, { volumeType: "nvme" }, { size: 0 }]) {
    expect(await answer("POST", "/volumes", { ...DISK, ...change })).toBe("400 VALIDATION_ERROR");
  }
  const volume = await create("/volumes", { ...DISK, metadata: { a: "1" } });
  expect(volume).toMatchObject({ status: "available", volumeType: "ssd", description: expect.any(String) });
  const { a: _, ...stamped } = volume.metadata;
  expect(stamped).toHaveProperty("customer-id");
  expect((await api("PATCH", `/volumes/${volume.id}`, { metadata: { "customer-id": "x" } })).body.metadata).toEqual(
    stamped,
  );
});

test("attach, resize, detach and delete each need the right state", async () => {
  const { seed, operate, answer, get } = await session();
  const instanceId = (await seed("instances")).id;
  const [path, second] = (await seed("volumes", { count: 2 })).map(({ id }) => `/volumes/${id}`);
  expect(await answer("POST", `${path}/detach`, { force: false })).toBe("409 invalid_state");
  for (const each of [path, second]) await operate("POST", `${each}/attach`, { instanceId });
  expect(await get(second)).toMatchObject({ status: "in-use", attachments: [{ instanceId, device: "/dev/vdc" }] });
  expect(await answer("POST", `${path}/attach`, { instanceId })).toBe("409 invalid_state");
  expect(await answer("DELETE", path)).toBe("409 resource_in_use");
  expect(await answer("POST", `${path}/resize`, { newSizeGb: 10 })).toBe("400 VALIDATION_ERROR");
  await operate("POST", `${path}/resize`, { newSizeGb: 20 });
  expect(await get(path)).toMatchObject({ status: "in-use", size: 20 });
  await operate("POST", `${path}/detach`, { force: false });
  await operate("DELETE", path);
  expect(await answer("GET", path)).toBe("404 not_found");
});

test("a snapshot inherits from its volume, and holds it", async () => {
  const { seed, create, answer, control, operate } = await session();
  const volume = await seed("volumes", { metadata: { a: "1" } });
  const path = `/volumes/${volume.id}`;
  expect(await answer("POST", `${path}/snapshots`, { name: "s" })).toBe("400 VALIDATION_ERROR");
  const { id, metadata } = await create(`${path}/snapshots`, { name: "s", volumeId: volume.id });
  expect(metadata).toEqual(volume.metadata);
  expect(await answer("GET", `/volumes/${(await seed("volumes")).id}/snapshots/${id}`)).toBe("404 not_found");
  expect(await answer("DELETE", path)).toBe("409 resource_in_use");
  expect(await answer("POST", "/volumes", { ...DISK, size: 9, snapshotId: id })).toBe("400 VALIDATION_ERROR");
  expect(await answer("PUT", `${path}/snapshots/${id}`, { metadata: {} })).toBe("200");
  await control("PATCH", `/objects/snapshots/${id}`, { stampedTags: {} });
  expect(await answer("PUT", `${path}/snapshots/${id}`, { metadata: {} })).toBe("409 conflict");
  await operate("DELETE", `${path}/snapshots/${id}`);
  expect((await operate("DELETE", path)).status).toBe("completed");
});

test("only snapshotId restores a snapshot, into a volume that holds all that was allocated", async () => {
  const { seed, create, answer, set, get } = await session();
  const volume = await seed("volumes", { size: 100 });
  const snapshot = await seed("snapshots", { volumeId: volume.id });
  expect(volume).toMatchObject({ size: 100, sizeBytes: 100931731456 });
  expect(snapshot).toMatchObject({ size: 94, sizeBytes: 100931731456, minVolumeSizeGb: 101 });
  expect(await create("/volumes", { ...DISK, sourceSnapshotId: snapshot.id })).not.toHaveProperty("sourceSnapshotId");
  const restore = { ...DISK, snapshotId: snapshot.id };
  expect(await answer("POST", "/volumes", { ...restore, size: 100 })).toBe("400 VALIDATION_ERROR");
  expect((await create("/volumes", { ...restore, size: 101 })).sourceSnapshotId).toBe(snapshot.id);
  expect(await answer("POST", "/volumes", { ...DISK, snapshotId: volume.id })).toBe("404 not_found");

  const sizesUnder = async (storageSizeFields) => {
    await set({ storageSizeFields });
    const { sizeBytes, minVolumeSizeGb } = await get(`/volumes/${volume.id}/snapshots/${snapshot.id}`);
    return [sizeBytes, minVolumeSizeGb];
  };
  expect(await sizesUnder("noMinimum")).toEqual([100931731456, undefined]);
  expect(await sizesUnder("zero")).toEqual([0, 0]);
  expect(await sizesUnder("none")).toEqual([undefined, undefined]);
});

test("a resize must ask for more than is allocated", async () => {
  const { seed, answer, get } = await session();
  const path = `/volumes/${(await seed("volumes", { size: 100, beforeDecimalSizes: true })).id}`;
  expect(await answer("POST", `${path}/resize`, { newSizeGb: 107 })).toBe("400 VALIDATION_ERROR");
  expect(await answer("POST", `${path}/resize`, { newSizeGb: 108 })).toBe("202");
  expect(await get(path)).toMatchObject({ size: 108, sizeBytes: 101 * 2 ** 30 });
});
