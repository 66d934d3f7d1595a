import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { initialTags, newRecord } from "../../platform/record";
import { conflict, invalid, optionalText, requiredText, wrongState } from "../../platform/refusal";
import { GIB } from "../../platform/sizes";
import { optionalTags } from "../../platform/tags";
import { omitEmpty, shownStatus, shownTags } from "../../platform/wire";
import { minVolumeSize, type Snapshot, shownSize, snapshots, storageTags, volumes } from "./records";
import { settings } from "./settings";

const snapshotSchema = v.object({
  name: requiredText,
  volumeId: requiredText,
  description: optionalText,
  metadata: optionalTags,
});

const snapshotWire: Wire<Snapshot> = (snapshot, spell, tenant) =>
  omitEmpty({
    id: spell("vsn", snapshot.id),
    name: snapshot.name,
    description: snapshot.description,
    volumeId: spell("vol", snapshot.parent.id),
    size: snapshot.sizeBytes / GIB,
    sizeBytes: shownSize(tenant, snapshot.sizeBytes),
    minVolumeSizeGb:
      settings.of(tenant).storageSizeFields === "noMinimum" ? undefined : shownSize(tenant, minVolumeSize(snapshot)),
    status: shownStatus(snapshot),
    metadata: shownTags(snapshot),
    createdAt: snapshot.createdAt,
  });

export const snapshotKind = kind(snapshots, {
  name: "snapshots",
  path: "/volumes/:volume/snapshots",
  wire: snapshotWire,
  mode: "operation",
  tagRules: storageTags,
  create: {
    body: snapshotSchema,
    tagField: "metadata",
    readyStatus: "available",
    check({ volumeId }, { tenant, parent }) {
      if (volumes.find(tenant, volumeId) !== parent) throw invalid("volumeId", "differs from the volume in the path");
    },
    make(input, { tenant, parent: volume }) {
      if (!["available", "in-use"].includes(volume.status) || volume.busy === "deleting") {
        throw wrongState(`cannot snapshot a volume that is ${shownStatus(volume)}`);
      }
      const tags = initialTags(tenant, storageTags, { ...volume.tags, ...input.metadata });
      const record = newRecord(tenant, "creating", { ...input, tags });
      return { ...record, stampedTags: volume.stampedTags, parent: volume, sizeBytes: volume.sizeBytes };
    },
  },
  list: { key: "snapshots" },
  update: {
    method: "PUT",
    mode: "sync",
    body: v.object({ metadata: optionalTags }),
    tagField: "metadata",
    check(snapshot) {
      if (shownStatus(snapshot) !== "available") throw wrongState(`the snapshot is ${shownStatus(snapshot)}`);
      if (!snapshot.stampedTags["customer-id"]) throw conflict("the snapshot has no recorded owner");
    },
  },
  delete: { busy: ["deleting"] },
  control: { parentField: "volumeId", seedDefaults: { name: "seeded" } },
});
