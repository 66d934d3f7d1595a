import { parseIgnitionJson } from "../ignition/parse-json";
import type { Report } from "../ignition/report";
import { hasContent } from "../ignition/walk";
import { looksDecimal } from "./decimal-mode";
import { type Config, configReferences, resourcesOf } from "./schema";
import type { ButaneVersion } from "./versions";

/** Checks what the document says, before its sugar is expanded. */
export function checkSource(config: Config, version: ButaneVersion, report: Report): void {
  for (const resource of resourcesOf(config)) {
    const given = (["inline", "local", "source"] as const).filter((field) => resource[field] !== undefined);
    if (given[1])
      report.error(
        [resource, given[1]],
        "There is more than one source",
        "Keep one of `inline`, `local` and `source`.",
      );
  }
  checkInlineConfigs(config, version, report);
  for (const unit of (config.systemd?.units ?? []).flatMap((unit) => [unit, ...(unit.dropins ?? [])])) {
    if (unit.contents !== undefined && unit.contents_local !== undefined) {
      report.error(
        [unit, "contents_local"],
        "There is more than one source",
        "Keep one of `contents` and `contents_local`.",
      );
    }
  }
  for (const kind of ["files", "directories"] as const) {
    for (const node of config.storage?.[kind] ?? []) {
      if (node.mode === undefined || !looksDecimal(node.mode, kind === "directories")) continue;
      const detail = `Without a leading zero it is decimal, which is octal ${node.mode.toString(8)}. Write 0${node.mode}.`;
      report.warn([node, "mode"], "A mode looks like octal but is decimal", detail);
    }
  }
  if (version.variant === "fcos") checkBootPartitions(config, version, report);
  for (const luks of version.variant === "flatcar" ? (config.storage?.luks ?? []) : []) {
    if (hasContent(luks.clevis))
      report.error([luks, "clevis"], "The flatcar variant does not support clevis", "Use `key_file` instead.");
  }
}

function checkInlineConfigs(config: Config, { spec }: ButaneVersion, report: Report): void {
  for (const reference of configReferences(config)) {
    if (!reference.inline) continue;
    const version = parseIgnitionJson(reference.inline.toString())?.version ?? "";
    if (!/^3\.(?:[0-5]\.0|6\.0-experimental)$/.test(version)) {
      const detail =
        "It must be JSON with an `ignition.version` from 3.0.0 to 3.5.0. Give Butane text as a snippet instead.";
      report.error([reference, "inline"], "An inline config is not Ignition JSON", detail);
    } else if (version !== `3.${spec}.0`) {
      const detail = `This document's own Ignition version is 3.${spec}.0. Give the inline config the same.`;
      report.warn([reference, "inline"], "An inline config has another Ignition version", detail);
    }
  }
}

const BOOT_PARTITIONS = new Map(
  Object.entries({ "BIOS-BOOT": 1, "PowerPC-PReP-boot": 1, "EFI-SYSTEM": 2, boot: 3, root: 4 }),
);

function checkBootPartitions(config: Config, { level }: ButaneVersion, report: Report): void {
  for (const disk of config.storage?.disks ?? []) {
    for (const partition of disk.wipe_table ? [] : (disk.partitions ?? [])) {
      const { label, number } = partition;
      const expected = BOOT_PARTITIONS.get(label ?? "");
      if (expected && number !== expected) {
        const detail = `In the image, the partition with this label is number ${expected}. Set \`number: ${expected}\`.`;
        report.warn([partition, "label"], "A system partition has the wrong number", detail);
      }
      if (level >= 6 && label !== undefined && !number && disk.device !== "/dev/disk/by-id/coreos-boot-disk") {
        const detail =
          "A label alone does not find an existing partition, so a new one is made. Set `number`, or `wipe_table` on the disk.";
        report.warn([partition, "number"], "A partition has a label but no number", detail);
      }
    }
  }
}
