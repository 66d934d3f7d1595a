import type { Report } from "../ignition/report";
import type { Config, Disk, Partition } from "./schema";
import type { ButaneVersion } from "./versions";

const ROOT_NUMBER = 4;
const SMALLEST_ROOT_MIB = 8192;
const BOOT_PARTITIONS = new Map(
  Object.entries({ "BIOS-BOOT": 1, "PowerPC-PReP-boot": 1, "EFI-SYSTEM": 2, boot: 3, root: ROOT_NUMBER }),
);

/** Checks a document's partitions against those that the Fedora CoreOS image already has. */
export function checkBootPartitions(config: Config, { level }: ButaneVersion, report: Report): void {
  const mirrored = new Set<string | undefined>(config.boot_device?.mirror?.devices);
  for (const disk of config.storage?.disks ?? []) {
    // A mirror wipes its disks, and names their partitions by label.
    const wiped = disk.wipe_table ?? mirrored.has(disk.device);
    for (const partition of wiped ? [] : (disk.partitions ?? [])) checkNumber(partition, disk, level, report);
    // Older versions go without, since a new warning would stop a strict document that renders.
    if (level >= 7) checkRootSize(disk.partitions ?? [], report);
  }
}

function checkNumber(partition: Partition, { device }: Disk, level: number, report: Report): void {
  const { label, number } = partition;
  const expected = BOOT_PARTITIONS.get(label ?? "");
  if (expected && number !== expected) {
    const detail = `In the image, the partition with this label is number ${expected}. Set \`number: ${expected}\`.`;
    report.warn([partition, "label"], "A system partition has the wrong number", detail);
  }
  if (level >= 6 && label !== undefined && !number && device !== "/dev/disk/by-id/coreos-boot-disk") {
    const detail =
      "A label alone does not find an existing partition, so a new one is made. Set `number`, or `wipe_table` on the disk.";
    report.warn([partition, "number"], "A partition has a label but no number", detail);
  }
}

function checkRootSize(partitions: readonly Partition[], report: Report): void {
  const root = partitions.find(({ label }) => label === "root");
  if (!root) return;
  const followsAtOnce = (other: Partition) =>
    other !== root && !other.start_mib && (!other.number || other.number > ROOT_NUMBER);
  const advice = `Set its \`size_mib\` to ${SMALLEST_ROOT_MIB} or more.`;
  if (root.size_mib && root.size_mib < SMALLEST_ROOT_MIB) {
    report.warn([root, "size_mib"], "The root partition is too small", `Updates need 8 GiB. ${advice}`);
  } else if (!root.size_mib && partitions.some(followsAtOnce)) {
    report.warn([root, "label"], "The root partition has no room to grow", `Another starts right after it. ${advice}`);
  }
}
