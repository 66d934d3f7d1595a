import * as v from "valibot";
import { accept, type Call, list, type Routes, show, type Wire } from "../http/call";
import type { Snapshot } from "../platform/records";
import { conflict, invalid, optionalText, parse, requiredText, wrongState } from "../platform/refusal";
import { optionalTags, storageTags } from "../platform/tags";
import { amend, initialTags, newRecord, type Tenant } from "../platform/tenant";
import { omitEmpty, shownStatus, shownTags } from "../platform/wire";
import { change, creation, type ResourceType, type Work } from "../platform/work";

const SNAPSHOT: ResourceType = { name: "snapshot", prefix: "vsn", errorStatus: "error" };

export const snapshotSchema = v.object({
  name: requiredText,
  volumeId: requiredText,
  description: optionalText,
  metadata: optionalTags,
});

export const snapshotWire: Wire<Snapshot> = (snapshot, spell) =>
  omitEmpty({
    id: spell("vsn", snapshot.id),
    name: snapshot.name,
    description: snapshot.description,
    volumeId: spell("vol", snapshot.volume.id),
    size: snapshot.size,
    status: shownStatus(snapshot),
    metadata: shownTags(snapshot),
    createdAt: snapshot.createdAt,
  });

export function createSnapshot(tenant: Tenant, input: v.InferOutput<typeof snapshotSchema>): Work<Snapshot> {
  const volume = tenant.volumes.require(input.volumeId);
  return creation(SNAPSHOT, {
    insert() {
      if (!["available", "in-use"].includes(volume.status) || volume.busy === "deleting") {
        throw wrongState(`cannot snapshot a volume that is ${shownStatus(volume)}`);
      }
      const tags = initialTags(tenant, storageTags, { ...volume.tags, ...input.metadata });
      const record = newRecord(tenant, "creating", { ...input, tags });
      const snapshot: Snapshot = { ...record, stampedTags: volume.stampedTags, volume, size: volume.size };
      tenant.snapshots.set(snapshot.id, snapshot);
      volume.snapshots.add(snapshot);
      return snapshot;
    },
    remove: (snapshot) => removeSnapshot(tenant, snapshot),
    readyStatus: "available",
  });
}

export function removeSnapshot(tenant: Tenant, snapshot: Snapshot): void {
  snapshot.volume.snapshots.delete(snapshot);
  tenant.snapshots.discard(snapshot);
}

function target({ tenant, id, childId }: Call): Snapshot {
  const snapshot = tenant.snapshots.require(childId);
  if (snapshot.volume !== tenant.volumes.require(id)) throw tenant.snapshots.missing(childId);
  return snapshot;
}

export const snapshotRoutes: Routes = {
  "POST /volumes/:id/snapshots": (call) => {
    const { volumes } = call.tenant;
    const volume = volumes.require(call.id);
    const input = parse(snapshotSchema, call.body);
    if (volumes.find(input.volumeId) !== volume) throw invalid("volumeId", "differs from the volume in the path");
    return accept(call, createSnapshot(call.tenant, input), snapshotWire);
  },
  "GET /volumes/:id/snapshots": (call) =>
    list(call, "snapshots", call.tenant.volumes.require(call.id).snapshots, snapshotWire),
  "GET /volumes/:id/snapshots/:childId": (call) => show(call, target(call), snapshotWire),
  "PUT /volumes/:id/snapshots/:childId": (call) => {
    const snapshot = target(call);
    const { metadata } = parse(v.object({ metadata: optionalTags }), call.body);
    if (shownStatus(snapshot) !== "available") throw wrongState(`the snapshot is ${shownStatus(snapshot)}`);
    if (!snapshot.stampedTags["customer-id"]) throw conflict("the snapshot has no recorded owner");
    amend(call.tenant, snapshot, storageTags, { tags: metadata });
    return show(call, snapshot, snapshotWire);
  },
  "DELETE /volumes/:id/snapshots/:childId": (call) => {
    const snapshot = target(call);
    const apply = () => removeSnapshot(call.tenant, snapshot);
    return accept(call, change(SNAPSHOT, "delete", snapshot, { busy: ["deleting"], apply }));
  },
};
