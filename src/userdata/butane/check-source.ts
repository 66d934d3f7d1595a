import { parseIgnitionJson } from "../ignition/parse-json";
import type { Report, Site } from "../ignition/report";
import { hasContent } from "../ignition/walk";
import { checkBootPartitions } from "./check-boot-partitions";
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
  checkModes(config, report);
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
    if (!/^3\.(?:[0-6]\.0|[67]\.0-experimental)$/.test(version)) {
      const detail =
        "It must be JSON with an `ignition.version` from 3.0.0 to 3.6.0. Give Butane text as a snippet instead.";
      report.error([reference, "inline"], "An inline config is not Ignition JSON", detail);
    } else if (version !== `3.${spec}.0`) {
      const detail = `This document's own Ignition version is 3.${spec}.0. Give the inline config the same.`;
      report.warn([reference, "inline"], "An inline config has another Ignition version", detail);
    }
  }
}

function checkModes({ storage }: Config, report: Report): void {
  const check = (site: Site, mode: number | undefined, directory: boolean) => {
    if (mode === undefined || !looksDecimal(mode, directory)) return;
    const detail = `Without a leading zero it is decimal, which is octal ${mode.toString(8)}. Write 0${mode}.`;
    report.warn(site, "A mode looks like octal but is decimal", detail);
  };
  for (const file of storage?.files ?? []) check([file, "mode"], file.mode, false);
  for (const directory of storage?.directories ?? []) check([directory, "mode"], directory.mode, true);
  for (const tree of storage?.trees ?? []) {
    check([tree, "file_mode"], tree.file_mode, false);
    check([tree, "dir_mode"], tree.dir_mode, true);
  }
}
