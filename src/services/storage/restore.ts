// Making a volume from a snapshot.
import * as v from "valibot";
import type { Api } from "../../api/api";
import { nullIfGone } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { sameId } from "../../api/ids";
import { listOnce } from "../../api/paging";
import { numberOrZero, someText } from "../../api/shapes";

const Sizes = v.object({ minVolumeSizeGb: numberOrZero, sizeBytes: numberOrZero });
const leastSizeOf = ({ minVolumeSizeGb, sizeBytes }: v.InferOutput<typeof Sizes>) =>
  minVolumeSizeGb || Math.ceil(sizeBytes / 1e9) || null;

/** Reads from a snapshot the least size of a volume that is made from it. */
export const leastVolumeSize = v.pipe(Sizes, v.transform(leastSizeOf));

const volumes = { path: "/volumes", key: "volumes", item: v.object({ id: someText }) };
const Snapshot = v.object({ id: someText, ...Sizes.entries });

/** No route reads a snapshot without its volume, so this looks through all volumes. */
export async function findSnapshot(id: string, api: Api) {
  for (const { id: volumeId } of await listOnce(api, volumes)) {
    const route = { path: path`/volumes/${volumeId}/snapshots`, key: "snapshots", item: Snapshot };
    const snapshot = (await listOnce(api, route).catch(nullIfGone))?.find((one) => sameId(one.id, id));
    if (snapshot) return { volumeId, leastSize: leastSizeOf(snapshot) };
  }
  return null;
}

export async function verifyRestore(
  { snapshot_id, size_gb = Infinity }: { snapshot_id?: string | null; size_gb?: number },
  api: Api,
) {
  if (!snapshot_id) return undefined;
  const snapshot = await findSnapshot(snapshot_id, api);
  const least = snapshot?.leastSize ?? 0;
  return {
    size_gb: size_gb < least && `A volume from this snapshot needs ${least} GB. Set size_gb to that or more.`,
  };
}
