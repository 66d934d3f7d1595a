import { posix } from "node:path";
import { describeSite, type Report } from "../ignition/report";
import { checkCleanPath, checkModeAndOwners, checkUnit, UNIT_ENDINGS } from "../ignition/rules";
import { hasContent } from "../ignition/walk";
import type { Config, Link, Unit } from "./schema";

/** Files, directories and links. */
export function checkNodes({ storage, systemd }: Config, spec: number, report: Report): void {
  const { directories = [], files = [], links = [] } = storage ?? {};
  const linkAbove = linkFinder(links);
  const unitPaths = new Set((systemd?.units ?? []).flatMap(pathsOf));
  for (const node of [...directories, ...files, ...links]) {
    const { path = "" } = node;
    checkCleanPath([node, "path"], path, report);
    checkModeAndOwners(node, report);
    const link = linkAbove(path);
    if (link)
      report.error(
        [node, "path"],
        "A path leads through a link",
        `The link is ${describeSite([link])}. Use the path of its target.`,
      );
    if (unitPaths.has(path)) {
      report.error(
        [node, "path"],
        "A path is that of a unit",
        "`systemd.units` writes the same file. Remove one of the two.",
      );
    }
  }
  for (const node of [...files, ...directories]) {
    if (spec < 6 && (node.mode ?? 0) & 0o7000) {
      const detail =
        "Ignition ignores them before version 3.6.0. Write an octal mode with a leading zero, and set such bits from a unit.";
      report.warn([node, "mode"], "A mode has setuid, setgid or sticky bits", detail);
    }
  }
  for (const file of files) {
    if (file.overwrite && file.contents?.source === undefined) {
      report.error(
        [file, "overwrite"],
        "`overwrite` needs contents",
        "Give the file `contents`, or remove `overwrite`.",
      );
    }
  }
  const directoryPaths = new Set(directories.map(({ path }) => path));
  for (const link of links) {
    if (!link.target && spec >= 3) report.error([link, "target"], "A link has no target", "Set `target`.");
    if (!link.hard) continue;
    if (link.target && directoryPaths.has(link.target)) {
      report.error([link, "target"], "A hard link points to a directory", "Remove `hard` to make it symbolic.");
    }
    for (const role of ["user", "group"] as const) {
      if (hasContent(link[role]))
        report.warn([link, role], "A hard link has an owner", "It is ignored. Set the owner on the target.");
    }
  }
}

function linkFinder(links: readonly Link[]): (path: string) => Link | undefined {
  const byPath = new Map(links.map((link) => [link.path, link]));
  const lengths = new Set(links.map(({ path }) => path?.length));
  return (path) => {
    for (let end = path.indexOf("/", 1); end > 0; end = path.indexOf("/", end + 1)) {
      const link = lengths.has(end) && byPath.get(path.slice(0, end));
      if (link) return link;
    }
    return undefined;
  };
}

function pathsOf({ name, contents, dropins = [] }: Unit): string[] {
  const path = `/etc/systemd/system/${name}`;
  const dropinPaths = dropins.filter((dropin) => dropin.contents).map((dropin) => `${path}.d/${dropin.name}`);
  return contents ? [path, ...dropinPaths] : dropinPaths;
}

export function checkUnits({ systemd }: Config, report: Report): void {
  const units = systemd?.units ?? [];
  const uninstallable = new Set<string | undefined>();
  for (const unit of units) {
    const text = checkUnit(unit, UNIT_ENDINGS, report);
    if (text.error === undefined && text.options > 0 && text.installOptions === 0) uninstallable.add(unit.name);
  }
  for (const unit of units.filter(({ enabled }) => enabled)) {
    const { name = "" } = unit;
    const template = name.includes("@") ? `${name.slice(0, name.indexOf("@"))}@${posix.extname(name)}` : name;
    if (!uninstallable.has(name) && !uninstallable.has(template)) continue;
    const detail = `Enabling it does nothing. Add \`[Install]\` with a line such as \`WantedBy=multi-user.target\` to ${uninstallable.has(name) ? "its text" : "its template"}.`;
    report.warn([unit, "contents"], "An enabled unit has no `[Install]` section", detail);
  }
}
