import { percentUrl } from "../ignition/data-url";
import { decode } from "../ignition/decode";
import { PLACE, type Placed } from "../ignition/fields";
import { type LocalFiles, readLocalFile } from "../ignition/local-files";
import type { Report } from "../ignition/report";
import { childOf, entriesOf, isNull, textOf } from "../yaml/node";
import type { YamlDocument } from "../yaml/read-yaml";
import { checkResult } from "./check-result";
import { expandPartition } from "./partitions";
import { type Config, type File, legacySchema, type Reference, referencesOf } from "./schema";
import { updateConf } from "./update-conf";

const BUTANE = "It is Butane, which needs `variant` and `version` at the top.";
const CLOUD_CONFIG = "It is cloud-config, which goes into `user_data` as it is.";
const foreignKeys = new Map(
  Object.entries({
    "contents.source": `The file comes out empty. ${BUTANE} Without them, write \`remote.url\`.`,
    "config.merge": `${BUTANE} Without them, write \`append\`.`,
    "storage.luks": BUTANE,
    "storage.trees": BUTANE,
    kernel_arguments: BUTANE,
    "ignition.version": "If this is Ignition JSON, it goes into `user_data` as it is.",
    runcmd: CLOUD_CONFIG,
    packages: CLOUD_CONFIG,
    write_files: CLOUD_CONFIG,
  }),
);

export function translateLegacy(document: YamlDocument, files: LocalFiles, report: Report): Config {
  refuseUnsupported(document, report);
  const config = decode(legacySchema, document, { legacy: true, unavailable: () => undefined, foreignKeys }, report);
  const { storage = {}, systemd = {}, docker } = config;
  Object.assign(config, { storage, systemd });

  for (const reference of referencesOf(config)) joinHash(reference);
  for (const node of [...(storage.files ?? []), ...(storage.directories ?? []), ...(storage.links ?? [])])
    node.filesystem ||= "root";
  for (const file of storage.files ?? []) {
    defaultMode(file, 0o644, report);
    embed(file, files, report);
  }
  for (const directory of storage.directories ?? []) defaultMode(directory, 0o755, report);
  for (const partition of (storage.disks ?? []).flatMap(({ partitions = [] }) => partitions))
    expandPartition(partition, report);
  storage.files = [...(storage.files ?? []), ...updateConf(config, report)];
  if (docker) {
    const contents = `[Service]\nEnvironment="DOCKER_OPTS=${docker.flags?.join(" ") ?? ""}"`;
    const dropins = [{ [PLACE]: docker[PLACE], name: "20-clct-docker.conf", contents }];
    systemd.units = [{ name: "docker.service", enable: true, dropins }, ...(systemd.units ?? [])];
  }
  report.stopOnErrors();
  checkResult(config, report);
  return config;
}

function refuseUnsupported({ root: node }: YamlDocument, report: Report): void {
  const root = { [PLACE]: { node, path: [] } };
  if (isNull(node)) report.warn([root], "The document is empty", "It configures nothing. Fill it, or leave it out.");
  if (!/^0*$/.test(textOf(childOf(node, "version")))) {
    report.error(
      [root, "version"],
      "The document has a `version` but no `variant`",
      "Add `variant: flatcar` or `variant: fcos`.",
    );
  }
  for (const [name, { value }] of entriesOf(node)) {
    if ((name !== "etcd" && name !== "flannel") || isNull(value)) continue;
    const service = name === "etcd" ? "etcd-member" : "flanneld";
    report.error(
      [root, name],
      `The \`${name}\` section is not supported`,
      `Write a drop-in for ${service}.service under \`systemd.units\`.`,
    );
  }
  report.stopOnErrors();
}

function joinHash({ verification }: Pick<Reference, "verification">): void {
  const { function: name, sum } = verification?.hash ?? {};
  if (verification && name && sum) verification.digest = `${name}-${sum}`;
}

/** An explicit null is not a missing mode: it stays 0. */
function defaultMode(node: Placed & { mode?: number }, mode: number, report: Report): void {
  if (childOf(node[PLACE]?.node, "mode")) return;
  node.mode = mode;
  report.warn([node], "No mode is given", `0${mode.toString(8)} is used. Set \`mode\`.`);
}

function embed(file: File, files: LocalFiles, report: Report): void {
  const { contents = {} } = file;
  const { inline = Buffer.alloc(0), local, remote = {} } = contents;
  if ([inline.length, local, remote.url].filter(Boolean).length > 1) {
    report.error([contents], "There is more than one source", "Keep one of `inline`, `local` and `remote`.");
  }
  joinHash(remote);
  const bytes = (local && readLocalFile(files, local, [contents, "local"], report)) || inline;
  file.contents = {
    ...contents,
    source: remote.url || percentUrl(bytes),
    compression: remote.compression,
    verification: remote.verification,
  };
}
