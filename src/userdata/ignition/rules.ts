import { isDataUrl } from "./data-url";
import type { Placed } from "./fields";
import type { Report, Site } from "./report";
import { parseUnit, type UnitText } from "./unit-text";

// Checks that every version of Ignition makes.

export const choices = (names: readonly string[]): string => names.map((name) => `\`${name}\``).join(", ");

export function checkAbsolute(site: Site, path: string | undefined, report: Report): void {
  if (!path) report.error(site, "A path is missing", "Give an absolute path.");
  else if (!path.startsWith("/")) report.error(site, "A path is not absolute", "Start it with `/`.");
}

export function checkCleanPath(site: Site, path: string | undefined, report: Report): void {
  checkAbsolute(site, path, report);
  if (path?.startsWith("/") && path !== "/" && /\/\.{0,2}(?:\/|$)/.test(path)) {
    report.error(site, "A path is not in its simplest form", "Remove any final `/`, and any `//`, `.` or `..` in it.");
  }
}

type Owner = Placed & { id?: number; name?: string };

export function checkModeAndOwners(
  node: Placed & { mode?: number; user?: Owner; group?: Owner },
  report: Report,
): void {
  if (node.mode !== undefined && (node.mode < 0 || node.mode > 0o7777)) {
    report.error(
      [node, "mode"],
      "A mode is out of range",
      "Write from 0 to 07777, in octal with a leading zero, such as 0644.",
    );
  }
  for (const role of ["user", "group"] as const) {
    if (node[role]?.id !== undefined && node[role].name) {
      report.error([node, role], "An owner has both an `id` and a `name`", "Keep one of the two.");
    }
  }
}

export const schemeOf = (url: string): string => /^([a-z][a-z\d+.-]*):/i.exec(url)?.[1]?.toLowerCase() ?? "";

export function checkUrl(site: Site, url: string, schemes: readonly string[], report: Report): void {
  const scheme = schemeOf(url);
  if (!schemes.includes(scheme)) {
    report.error(site, "A URL has an unsupported scheme", `This version supports ${choices(schemes)} here.`);
  } else if (scheme === "data") {
    if (!isDataUrl(url))
      report.error(site, "A data URL does not decode", "Percent-encode the text, pad the base64, or use `inline`.");
  } else if (isMalformed(url)) {
    report.error(
      site,
      "A URL is malformed",
      "Check its host, its port and its `%` escapes, and remove any line break.",
    );
  } else if (/^(?:s3|arn)$/.test(scheme) && /[?&]versionId=?(?:&|$)/.test(url)) {
    report.error(site, "An S3 `versionId` is empty", "Give the version, or remove the parameter.");
  } else if (
    scheme === "arn" &&
    !/^arn:[^:]*:s3:[^:]*:[^:]*:(?:accesspoint\/[^/]*\/|(?!accesspoint\/)[^/]*\/)/.test(url)
  ) {
    report.error(site, "An ARN names no S3 object", "Write it as `arn:aws:s3:::BUCKET/KEY`.");
  }
}

function isMalformed(url: string): boolean {
  const authority = /^[^:]*:\/\/([^/?#]*)/.exec(url)?.[1];
  if (/[^ -~\x80-\uffff]/.test(url)) return true;
  if (authority === undefined) return false;
  const host = authority.slice(authority.lastIndexOf("@") + 1).replace(/^\[[^\]]*\]/, "");
  const port = host.includes(":") ? host.slice(host.lastIndexOf(":") + 1) : "";
  return /[ \\^`{|}]/.test(authority) || /\D/.test(port) || /%(?![\da-f]{2})/i.test(url.replace(/\?[^#]*/, ""));
}

export function checkCompression(site: Site, compression: string | undefined, report: Report): void {
  if (compression && compression !== "gzip")
    report.error(site, "The compression is unsupported", "Write `gzip`, or leave it out.");
}

export function checkGuids(partition: Placed & { guid?: string; type_guid?: string }, report: Report): void {
  for (const field of ["guid", "type_guid"] as const) {
    if (!/^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})?$/i.test(partition[field] ?? "")) {
      report.error([partition, field], "A GUID is malformed", "Write hexadecimal digits in groups of 8-4-4-4-12.");
    }
  }
}

export function checkLabel(owner: Placed & { label?: string }, maxBytes: number, report: Report): void {
  if (Buffer.byteLength(owner.label ?? "") > maxBytes) {
    report.error([owner, "label"], "A label is too long", `Shorten it to ${maxBytes} bytes.`);
  }
}

const LABEL_BYTES = new Map(Object.entries({ ext4: 16, btrfs: 256, xfs: 12, swap: 15, vfat: 11, none: Infinity }));

export function checkFormat(
  filesystem: Placed & { format?: string; label?: string },
  hasNone: boolean,
  report: Report,
): void {
  const formats = [...LABEL_BYTES.keys()].filter((format) => hasNone || format !== "none");
  const { format = "" } = filesystem;
  if (formats.includes(format)) checkLabel(filesystem, LABEL_BYTES.get(format) ?? 0, report);
  else
    report.error(
      [filesystem, "format"],
      "A filesystem's format is missing or unsupported",
      `Use one of ${choices(formats)}.`,
    );
}

const LEVELS_WITHOUT_SPARES = ["linear", "raid0", "0", "stripe"];
const LEVELS = [
  ...LEVELS_WITHOUT_SPARES,
  "raid1",
  "1",
  "mirror",
  "raid4",
  "4",
  "raid5",
  "5",
  "raid6",
  "6",
  "raid10",
  "10",
];

export function checkRaidLevel(raid: Placed & { level?: string; spares?: number }, report: Report): void {
  const { level = "" } = raid;
  if (!LEVELS.includes(level))
    report.error([raid, "level"], "A RAID level is missing or unknown", `Use one of ${choices(LEVELS)}.`);
  else if (raid.spares && LEVELS_WITHOUT_SPARES.includes(level)) {
    report.error(
      [raid, "spares"],
      "The RAID level has no spares",
      "Remove `spares`, or choose a level with redundancy.",
    );
  }
}

export const UNIT_ENDINGS = [
  ".service",
  ".socket",
  ".device",
  ".mount",
  ".automount",
  ".swap",
  ".target",
  ".path",
  ".timer",
  ".snapshot",
  ".slice",
  ".scope",
];

type UnitFile = Placed & { name?: string; contents?: string };

/** Checks a unit and its drop-ins, and returns what the unit's own text holds. */
export function checkUnit(
  unit: UnitFile & { dropins?: UnitFile[] },
  endings: readonly string[],
  report: Report,
): UnitText {
  for (const dropin of unit.dropins ?? []) checkUnit(dropin, [".conf"], report);
  if (!endings.some((ending) => unit.name?.endsWith(ending))) {
    report.error([unit, "name"], "A unit or drop-in has no valid name", `End the name with ${choices(endings)}.`);
  }
  const text = parseUnit(unit.contents ?? "");
  if (text.error) report.error([unit, "contents"], "A unit's text does not parse", text.error);
  return text;
}
