import { sizeOfFile } from "../../api/upload";
import { allTimeouts, entity, findOrRefuseHomeTenant, strictTags } from "../../engine";
import { attributes, ImportOutcome } from "./image-attributes";
import { IMPORTED, planImage } from "./image-plan";
import { warnOfConvertedTwins } from "./image-twins";
import { uploadAndImport } from "./image-upload";

const DAY_SECONDS = 86_400;

export const image = entity({
  noun: "image",
  doc: "A private machine image, uploaded from a local disk file.",
  notes: `The provider does not detect changes to the file's content. Set \`source_file_hash\` to have a new build replace the image. Setting or
removing that argument changes only state.

The platform does not delete an image that instances were launched from. For an image in use, set
\`create_before_destroy\`, so that the instances move to the new one first.

The file is streamed to the platform's object storage, which is a different host from the API. The upload may take an hour, and
\`timeouts.create\` limits the conversion that follows. A tenant converts one image at a time, so others wait their turn.
If either step fails, the image stays in state as tainted, since it counts against the quota until it is deleted.

After \`terraform import\`, the provider assumes that the configured \`source_file\` and \`disk_format\` match the image, and uploads nothing.`,
  path: "/images",
  list: { key: "images", use: "search" },
  operations: "ignored",
  attributes,
  extra: ImportOutcome,
  tags: { ...strictTags, field: "resourceTags" },
  timeouts: allTimeouts("60m"),
  statuses: { ready: ["active"], failed: ["killed", "deactivated"], deleted: ["deleted", "pending_delete"] },
  protection: "data",
  loses: "the stored image and its ID, and the old one cannot be deleted while instances launched from it exist",
  retries: [
    {
      method: "DELETE",
      status: 409,
      reason: "import_running",
      // The figure only says that the import is healthy. It stays the same all through it.
      when({ facts }) {
        const seconds = Number(facts.details?.retryAfterSeconds);
        return seconds > 0 && seconds <= DAY_SECONDS;
      },
    },
  ],
  advice: () => ({
    quota_exceeded:
      "Delete images that are not needed. Those left in the status queued by a failed upload count too. If it is uploads that have run out, wait: a tenant gets six an hour.",
    resource_in_use: "Replace or destroy the instances that were launched from it first.",
    import_running: "It can be deleted once its conversion has ended.",
  }),
  find: findOrRefuseHomeTenant("image", "/images"),
  judge: ({ id, shown }) =>
    shown.visibility === "public" && {
      otherType: `${id} is one of the platform's public images. Use the data source frostmoln_image for it.`,
    },
  // A finished image has been converted, and its least disk raised to fit.
  matches: ({ status, shown }, { min_disk_gb }, isFinished) =>
    isFinished
      ? { disk_format: true, min_disk_gb: (shown.min_disk_gb ?? 0) > (min_disk_gb ?? 0) || undefined }
      : status === "queued",
  // An import needs both, and the first configuration that names others is taken on trust.
  observe: ({ shown }, prior) => ({
    source_file: prior.source_file ?? IMPORTED,
    disk_format: prior.disk_format ?? shown.disk_format ?? "raw",
  }),
  plan: planImage,
  async create({ name, source_file }, creating) {
    await sizeOfFile(source_file);
    await warnOfConvertedTwins(name, creating);
    return {};
  },
  completeCreate: uploadAndImport,
});
