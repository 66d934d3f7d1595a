import { PLACE } from "../ignition/fields";
import type { Report } from "../ignition/report";
import { choices } from "../ignition/rules";
import { hasContent } from "../ignition/walk";
import type { Config, Filesystem, Luks, Partition } from "./schema";
import type { ButaneVersion } from "./versions";

const BIOS = { label: "bios", size_mib: 1, type_guid: "21686148-6449-6E6F-744E-656564454649" };
const PREP = { label: "prep", size_mib: 4, type_guid: "9E1A2D38-C612-4316-AA26-8B49521E5A8B" };
const RESERVED = { label: "reserved", size_mib: 1, type_guid: "8DA63339-0007-60C0-C436-083AC8230908" };
const ESP = { label: "esp", size_mib: 127, type_guid: "C12A7328-F81F-11D2-BA4B-00A0C93EC93B" };
const LAYOUTS = new Map<string, Partition[]>(
  Object.entries({ x86_64: [BIOS, ESP], aarch64: [RESERVED, ESP], ppc64le: [PREP, RESERVED] }),
);

/** The disks, arrays, volumes and filesystems that `boot_device` stands for. */
export function bootDevice({ boot_device: boot }: Config, { level }: ButaneVersion, report: Report): Config {
  if (!boot) return {};
  const { layout = "x86_64", luks = {}, mirror } = boot;
  const { devices = [] } = mirror ?? {};
  const firmware = LAYOUTS.get(layout) ?? [];
  if (firmware.length === 0) {
    const name = /^s390x-(?:eckd|zfcp|virt)$/.test(layout) ? ` \`${layout}\`` : "";
    report.error(
      [boot, "layout"],
      `The boot layout${name} is not supported`,
      `Use one of ${choices([...LAYOUTS.keys()])}.`,
    );
  }
  for (const field of ["device", "cex"] as const) {
    if (!hasContent(luks[field])) continue;
    report.error(
      [luks, field],
      `\`boot_device.luks.${field}\` is not supported`,
      "It is for s390x mainframes. Remove it.",
    );
  }
  if (devices.length === 1)
    report.error([boot, "mirror", "devices"], "A mirror has only one device", "List two or more.");

  const mirrored = devices.length > 0;
  if (mirrored && level >= 7 && boot.layout === undefined) {
    report.error(
      [boot, "mirror"],
      "A mirror has no layout",
      `Set \`boot_device.layout\` to one of ${choices([...LAYOUTS.keys()])}.`,
    );
  }
  const encrypted = luks.tpm2 || luks.tang?.length;
  if (!mirrored && !encrypted) return {};
  const place = { [PLACE]: boot[PLACE] };
  const each = (label: string) => devices.map((_, index) => `${label}-${index + 1}`);
  const byLabel = (label: string) => `/dev/disk/by-partlabel/${label}`;
  const wiped = (device: string, format: string, label: string): Filesystem => ({
    ...place,
    device,
    format,
    label,
    wipe_filesystem: true,
  });
  const rootDevice = mirrored ? "/dev/md/md-root" : byLabel("root");
  const { tang, threshold, tpm2, discard } = luks;
  const volume: Luks = {
    ...place,
    name: "root",
    label: "luks-root",
    device: rootDevice,
    wipe_volume: true,
    discard,
    clevis: { tang, threshold, tpm2 },
  };
  const partitions: Partition[] = [...firmware, { label: "boot", size_mib: 384 }, { label: "root" }];
  const arrays = [
    { ...place, name: "md-boot", level: "raid1", devices: each("boot").map(byLabel), options: ["--metadata=1.0"] },
    { ...place, name: "md-root", level: "raid1", devices: each("root").map(byLabel) },
  ];
  return {
    storage: {
      disks: devices.map((device, index) => ({
        ...place,
        device,
        wipe_table: true,
        partitions: partitions.map((partition) => ({
          ...place,
          ...partition,
          label: `${partition.label}-${index + 1}`,
        })),
      })),
      raid: mirrored ? arrays : [],
      luks: encrypted ? [volume] : [],
      filesystems: [
        ...(firmware.includes(ESP) ? each("esp") : []).map((label) => wiped(byLabel(label), "vfat", label)),
        ...(mirrored ? [wiped("/dev/md/md-boot", "ext4", "boot")] : []),
        wiped(encrypted ? "/dev/mapper/root" : rootDevice, "xfs", "root"),
      ],
    },
  };
}
