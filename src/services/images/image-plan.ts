import { sizeOfFile } from "../../api/upload";
import type { Planning, State } from "../../engine";
import { messageOf } from "../../runtime/errors";
import type { Attributes } from "./image-attributes";

/** The `source_file` of an image that `terraform import` brought in. */
export const IMPORTED = "";

export async function planImage(planning: Planning<Attributes>): Promise<void> {
  const { prior, planned } = planning;
  if (prior) keepSameContent(planning, prior);
  if (prior && planning.action() !== "replace") return keepRaisedMinimum(planning, prior);
  if (typeof planned.source_file !== "string") return;
  await sizeOfFile(planned.source_file).catch((error: unknown) => {
    const harm = prior ? "the old image is deleted and no new one is made" : "the apply fails";
    planning.warn(
      "The image's file cannot be read",
      `${messageOf(error)} Unless this apply builds it first, ${harm}.`,
      "source_file",
    );
  });
}

/** Changes that say nothing new about the content upload nothing. */
function keepSameContent(planning: Planning<Attributes>, prior: State<Attributes>): void {
  const [before, after] = [prior.source_file_hash, planning.planned.source_file_hash];
  if (prior.source_file === IMPORTED) {
    for (const name of ["source_file", "source_file_hash", "disk_format"] as const) planning.adopt(name);
    return;
  }
  if (before && before === after) planning.adopt("source_file");
  if (!before || !after) planning.adopt("source_file_hash");
  if (!before && after && planning.action() !== "replace") {
    planning.warn(
      `The image ${JSON.stringify(prior.name)} is not uploaded again`,
      "Its first source_file_hash is taken to describe what was uploaded. If the file has changed since, apply with -replace.",
      "source_file_hash",
    );
  }
}

function keepRaisedMinimum(planning: Planning<Attributes>, prior: State<Attributes>): void {
  const [wanted, actual] = [planning.planned.min_disk_gb, prior.min_disk_gb];
  const bytes = prior.virtual_size || prior.size;
  const isOwnSize = [2 ** 30, 1e9].some((gigabyte) => Math.ceil(bytes / gigabyte) === actual);
  if (typeof wanted !== "number" || wanted >= actual || !isOwnSize) return;
  planning.set({ min_disk_gb: actual });
  planning.warn(
    `The image ${JSON.stringify(prior.name)} needs more disk than min_disk_gb says`,
    `The platform has raised it to ${actual}, the image's own size, and it stays so. Set min_disk_gb to ${actual} or more, or leave it out.`,
    "min_disk_gb",
  );
}
