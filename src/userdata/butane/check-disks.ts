import { parseJson } from "../ignition/parse-json";
import { describeSite, type Report } from "../ignition/report";
import { checkCleanPath, checkFormat, checkGuids, checkLabel, checkRaidLevel, checkUrl } from "../ignition/rules";
import { hasContent } from "../ignition/walk";
import { HTTP } from "./check-resources";
import type { Config, Disk, Filesystem, Luks, Partition } from "./schema";

/** Disks, and the arrays, volumes and filesystems on them. */
export function checkDisks({ storage }: Config, spec: number, report: Report): void {
  const { disks = [], filesystems = [], luks = [], raid = [] } = storage ?? {};
  for (const owner of [...disks, ...filesystems, ...luks]) checkCleanPath([owner, "device"], owner.device, report);
  for (const { partitions = [] } of disks) checkPartitions(partitions, report);
  const byDevice = new Map(disks.map((disk) => [disk.device, disk]));
  for (const filesystem of filesystems) checkFilesystem(filesystem, byDevice.get(filesystem.device), spec, report);
  for (const volume of luks) checkLuks(volume, spec, report);
  for (const array of raid) {
    checkRaidLevel(array, report);
    if (!array.devices?.length)
      report.error([array, "devices"], "A RAID array has no devices", "List them in `devices`.");
    for (const [index, device] of (array.devices ?? []).entries())
      checkCleanPath([array, "devices", index], device, report);
  }
}

function checkPartitions(partitions: readonly Partition[], report: Report): void {
  const hasUnnumbered = partitions.some(({ number }) => !number);
  const labels = new Set<string | undefined>();
  for (const partition of partitions) {
    const { label, number, guid, type_guid, start_mib, size_mib } = partition;
    if (!number && label === undefined)
      report.error([partition], "A partition has neither number nor label", "Set one of the two.");
    checkLabel(partition, 36, report);
    checkGuids(partition, report);
    if (label?.includes(":"))
      report.error([partition, "label"], "A partition's label has a colon", "Remove the colon.");
    if (label !== undefined && labels.has(label))
      report.error([partition, "label"], "Two partitions have one label", "Rename one.");
    labels.add(label);
    if (partition.should_exist !== false) continue;
    if (guid || type_guid || [label, start_mib, size_mib].some(hasContent)) {
      report.error([partition, "should_exist"], "A partition to delete is described", "Give it only its `number`.");
    } else if (hasUnnumbered) {
      report.error(
        [partition, "should_exist"],
        "A partition is deleted beside one with no number",
        "Number every partition of the disk.",
      );
    }
  }

  const placed = partitions.filter(({ start_mib, size_mib }) => start_mib && size_mib !== undefined);
  let previous: { partition: Partition; end: number } | undefined;
  for (const partition of placed.sort((a, b) => (a.start_mib ?? 0) - (b.start_mib ?? 0))) {
    const { start_mib: start = 0, size_mib: size } = partition;
    if (previous && start < previous.end) {
      const detail = `It starts inside the partition ${describeSite([previous.partition])}. Move it, or shrink that one.`;
      report.error([partition, "start_mib"], "Two partitions overlap", detail);
    }
    previous = { partition, end: start + (size || 1) };
  }
}

function checkFilesystem(filesystem: Filesystem, disk: Disk | undefined, spec: number, report: Report): void {
  const { format, path, label, uuid, options, mount_options, wipe_filesystem } = filesystem;
  if (path) checkCleanPath([filesystem, "path"], path, report);
  if (format || path || label || uuid || options?.length || mount_options?.length || wipe_filesystem) {
    checkFormat(filesystem, spec >= 3, report);
  }
  if (disk?.partitions?.length) {
    report.warn(
      [filesystem, "device"],
      "A filesystem overwrites a disk's partitions",
      "Put it on one of the partitions instead.",
    );
  } else if (disk?.wipe_table && !wipe_filesystem) {
    const detail = "The disk's `wipe_table` destroys it all the same. Set `wipe_filesystem`, or remove `wipe_table`.";
    report.warn([filesystem, "device"], "A filesystem is wiped without asking for it", detail);
  }
}

function checkLuks(luks: Luks, spec: number, report: Report): void {
  const { custom = {}, tang = [], tpm2, threshold } = luks.clevis ?? {};
  if (luks.name?.includes("/")) report.error([luks, "name"], "A LUKS name has a slash", "Remove the slash.");
  checkLabel(luks, 47, report);
  for (const server of tang) {
    checkUrl([server, "url"], server.url ?? "", HTTP, report);
    if (!server.thumbprint)
      report.error([server, "thumbprint"], "A tang server has no thumbprint", "Set `thumbprint`.");
    if (server.advertisement && parseJson(server.advertisement) === undefined) {
      report.error(
        [server, "advertisement"],
        "A tang advertisement is not JSON",
        "Give what the server's /adv returns.",
      );
    }
  }
  const isCustom = custom.pin || custom.config || custom.needs_network;
  const isStandard = tang.length > 0 || tpm2 || threshold;
  if (isCustom) {
    // From 3.6.0 on, Ignition takes a pin of any name.
    if (!custom.pin || (spec < 6 && !["tpm2", "tang", "sss"].includes(custom.pin)))
      report.error([custom, "pin"], "A clevis pin is missing or unknown", "Use `tpm2`, `tang` or `sss`.");
    if (!custom.config) report.error([custom, "config"], "A clevis pin has no config", "Set `config`.");
    if (isStandard)
      report.error(
        [custom],
        "`custom` is mixed with other clevis settings",
        "Remove it, or `tang`, `tpm2` and `threshold`.",
      );
  }
  if (luks.cex?.enabled && (isCustom || isStandard || luks.key_file?.source)) {
    report.error([luks, "cex"], "`cex` is mixed with another way to unlock", "Remove it, or `clevis` and `key_file`.");
  }
}
