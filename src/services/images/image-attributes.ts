import * as v from "valibot";
import { flag, textOrNull } from "../../api/shapes";
import {
  computed,
  createdAt,
  defaulted,
  identifier,
  lengthBetween,
  matching,
  nullableString,
  number,
  oneOf,
  optional,
  optionalComputed,
  required,
  string,
  wholeNumber,
} from "../../engine";
import { byteSize } from "../managed/shared";

/** The platform converts what it is given, so what it shows later says nothing about these. */
const describesUpload = { replace: "an image's details are fixed when it is uploaded", showDrift: "never" } as const;
const namesContent = { replace: "an image's content cannot be changed", field: false } as const;

export const attributes = {
  id: identifier("ID of the image."),
  name: required(string, "Name of the image.", { check: lengthBetween(1, 255) }),
  description: optional(string, "What the image is for."),
  source_file: required(string, "Path of the disk file to upload.", namesContent),
  source_file_hash: optional(
    string,
    "Any text that changes when the file does, such as its `filesha256`. As long as it stays the same, changing `source_file` does not replace the image.",
    namesContent,
  ),
  disk_format: required(string, "Format of the file: `qcow2` or `raw`.", {
    ...describesUpload,
    check: oneOf(["qcow2", "raw"]),
  }),
  container_format: defaulted(string, "bare", "Only `bare` is supported.", {
    ...describesUpload,
    check: oneOf(["bare"]),
  }),
  os_distro: optional(string, "Distribution, such as `debian`.", describesUpload),
  os_version: optional(string, "Version of the distribution.", describesUpload),
  architecture: optional(string, "Only `x86_64` is supported.", { ...describesUpload, check: oneOf(["x86_64"]) }),
  default_user: optional(string, "The user that SSH keys are installed for.", {
    // The reply's own `defaultUser` is a guess of the platform's where none was set.
    read: "metadata.default_user",
    check: matching(
      /^[A-Za-z_][\w-]{0,31}$/,
      "It must be 1 to 32 letters, digits, _ and -, and start with a letter or _.",
    ),
  }),
  min_disk_gb: optionalComputed(
    number,
    "Smallest root disk that the image needs, in GB. The platform raises it to fit the image.",
    {
      field: "minDisk",
      check: wholeNumber(0),
    },
  ),
  min_disk_bytes: byteSize("Smallest root disk that the image needs, in bytes.", ["min_disk_gb"]),
  min_ram_mb: optionalComputed(number, "Least memory that the image needs, in MB.", {
    field: "minRam",
    check: wholeNumber(0),
  }),
  status: computed(nullableString, "Status, such as `active`."),
  size: computed(number, "Size of the stored data, in bytes."),
  virtual_size: computed(number, "Size of the disk, in bytes."),
  checksum: computed(
    string,
    "MD5 of the stored data. A qcow2 file is converted to raw, so this differs from the file's own MD5.",
  ),
  visibility: computed(nullableString, "Always `private`."),
  owner: computed(nullableString, "Project that owns the image."),
  created_at: createdAt,
};
export type Attributes = typeof attributes;

export const ImportOutcome = v.object({
  importFailed: flag,
  importFailureReason: textOrNull,
  importFailedStores: v.nullish(v.union([v.string(), v.array(v.string())]), ""),
});
export type ImportOutcome = v.InferOutput<typeof ImportOutcome>;
