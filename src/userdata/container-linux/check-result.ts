import type { Report, Site } from "../ignition/report";
import {
  checkAbsolute,
  checkCompression,
  checkFormat,
  checkGuids,
  checkLabel,
  checkModeAndOwners,
  checkRaidLevel,
  checkUnit,
  checkUrl,
  UNIT_ENDINGS,
} from "../ignition/rules";
import { type Config, type Creation, referencesOf } from "./schema";

const SCHEMES = ["http", "https", "tftp", "s3", "oem", "data"];

/** What Ignition 2.3.0 checks at boot. It allows duplicates and overlapping partitions. */
export function checkResult(config: Config, report: Report): void {
  for (const reference of referencesOf(config)) {
    if (reference.source) checkUrl([reference, "source"], reference.source, SCHEMES, report);
    checkDigest([reference, "verification"], reference.verification?.digest, report);
  }
  checkNodes(config, report);
  checkDisks(config, report);
  for (const unit of config.systemd?.units ?? []) checkUnit(unit, UNIT_ENDINGS, report);
  for (const unit of config.networkd?.units ?? []) checkUnit(unit, [".link", ".netdev", ".network"], report);
  for (const user of config.passwd?.users ?? []) {
    if (user.create && describesAccount(user)) {
      report.error(
        [user, "create"],
        "`create` is mixed with the settings that replace it",
        "Move its keys up into the user.",
      );
    }
  }
  report.stopOnErrors();
}

function describesAccount(user: Creation): boolean {
  const { gecos, home_dir, no_create_home, no_log_init, no_user_group, primary_group, shell, system, groups, uid } =
    user;
  const settings = [gecos, home_dir, no_create_home, no_log_init, no_user_group, primary_group, shell, system];
  return uid !== undefined || [...settings, groups?.length].some(Boolean);
}

function checkDigest(site: Site, digest: string | undefined, report: Report): void {
  if (digest !== undefined && !/^sha512-.{128}$/s.test(digest)) {
    report.error(site, "A hash is malformed", "Write `function: sha512`, and a `sum` of 128 hexadecimal digits.");
  }
}

function checkNodes({ storage }: Config, report: Report): void {
  const { directories = [], files = [], links = [] } = storage ?? {};
  for (const node of [...directories, ...files, ...links]) {
    checkAbsolute([node, "path"], node.path, report);
    checkModeAndOwners(node, report);
  }
  for (const file of files) {
    if (file.append && file.overwrite)
      report.error([file, "overwrite"], "A file is both appended to and overwritten", "Keep one of the two.");
    const remote = file.contents?.remote ?? {};
    if (remote.url) checkUrl([remote, "url"], remote.url, SCHEMES, report);
    checkCompression([remote, "compression"], remote.compression, report);
    checkDigest([remote, "verification"], remote.verification?.digest, report);
  }
}

function checkDisks({ storage }: Config, report: Report): void {
  for (const disk of storage?.disks ?? []) {
    checkAbsolute([disk, "device"], disk.device, report);
    const numbers = new Set<number | undefined>();
    for (const partition of disk.partitions ?? []) {
      checkLabel(partition, 36, report);
      checkGuids(partition, report);
      if (partition.number && numbers.has(partition.number))
        report.error([partition, "number"], "Two partitions have one number", "Renumber one.");
      numbers.add(partition.number);
    }
  }
  for (const array of storage?.raid ?? []) {
    checkRaidLevel(array, report);
    for (const [index, device] of (array.devices ?? []).entries())
      checkAbsolute([array, "devices", index], device, report);
  }
  for (const filesystem of storage?.filesystems ?? []) {
    const { mount, path } = filesystem;
    if (!mount === (path === undefined))
      report.error([filesystem], "A filesystem needs either `mount` or `path`", "Set exactly one of the two.");
    if (path !== undefined) checkAbsolute([filesystem, "path"], path, report);
    if (!mount) continue;
    checkAbsolute([mount, "device"], mount.device, report);
    checkFormat(mount, false, report);
    if (mount.create && (mount.wipe_filesystem || mount.options?.length)) {
      report.error(
        [mount, "create"],
        "`create` is mixed with the settings that replace it",
        "Keep `wipe_filesystem` and `options`, and remove `create`.",
      );
    }
  }
}
