import { percentUrl, shortestUrl } from "../ignition/data-url";
import { decode } from "../ignition/decode";
import type { LocalFiles } from "../ignition/local-files";
import { merge } from "../ignition/merge";
import type { Report } from "../ignition/report";
import type { YamlDocument } from "../yaml/read-yaml";
import { bootDevice } from "./boot-device";
import { checkResult } from "./check-result";
import { checkSource } from "./check-source";
import { grubUsers } from "./grub";
import { readLocals } from "./local-sugar";
import { mountUnits } from "./mount-units";
import { butaneSchema, type Config, type Resource, resourcesOf } from "./schema";
import { type ButaneVersion, unavailable } from "./versions";

const LEGACY = "It is from Container Linux Config.";
const foreignKeys = new Map(
  Object.entries({
    "files.filesystem": `${LEGACY} Remove it: a path says which filesystem it is on.`,
    "directories.filesystem": `${LEGACY} Remove it: a path says which filesystem it is on.`,
    "links.filesystem": `${LEGACY} Remove it: a path says which filesystem it is on.`,
    "filesystems.mount": `${LEGACY} Put its keys directly in the filesystem.`,
    "contents.remote": `${LEGACY} The file has no contents until you write \`source: URL\`.`,
    "units.enable": `${LEGACY} The unit is not enabled until you write \`enabled\`.`,
    "config.append": `${LEGACY} Write \`merge\`.`,
    networkd: `${LEGACY} Write its units as files in /etc/systemd/network.`,
  }),
);

export function translateButane(
  document: YamlDocument,
  version: ButaneVersion,
  files: LocalFiles,
  report: Report,
): Config {
  const written = decode(
    butaneSchema,
    document,
    { legacy: false, unavailable: (field) => unavailable(version, field), foreignKeys },
    report,
  );
  checkSource(written, version, report);
  const generated = [
    grubUsers(written, report),
    bootDevice(written, version, report),
    mountUnits(written, version, report),
  ];
  report.stopOnErrors();
  readLocals(written, files, report);
  report.stopOnErrors();

  // What the document says itself overrides what its sugar generates.
  const config = merge(butaneSchema, [...generated, written]);
  for (const resource of resourcesOf(config)) embed(resource, version);
  if (version.spec < 3) for (const link of config.storage?.links ?? []) link.target ??= "";
  checkResult(config, version.spec, report);
  return config;
}

function embed(resource: Resource, { level }: ButaneVersion): void {
  if (!resource.inline) return;
  if (level === 0) resource.source = percentUrl(resource.inline);
  else {
    const { source, gzipped } = shortestUrl(resource.inline, !resource.compression);
    resource.source = source;
    // "" is written, so that a snippet's plain text does not inherit `gzip` from the file that it overrides.
    resource.compression ||= gzipped ? "gzip" : "";
  }
}
