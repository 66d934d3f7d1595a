import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { extract } from "tar-stream";
import { sha256 } from "../../src/cli/package-files";
import { downloadFile } from "../download";

/** Terraform's name for each platform of a release, and Node's. */
export const PLATFORMS: Readonly<Record<string, string>> = {
  darwin_amd64: "darwin-x64",
  darwin_arm64: "darwin-arm64",
  linux_amd64: "linux-x64",
  linux_arm64: "linux-arm64",
  windows_amd64: "win-x64",
};

export interface NodeBuild {
  readonly executable: Buffer;
  readonly licence: string;
}

/** The version is always that of the running Node, because only that one can read the blob that it prepares. */
export const download = (mirror: string, file: string) =>
  downloadFile(`${mirror.replace(/\/+$/, "")}/${process.version}`, file);

async function untar(archive: Buffer, wanted: readonly string[]): Promise<Record<string, Uint8Array>> {
  const entries = extract();
  entries.end(gunzipSync(archive));
  const files: Record<string, Uint8Array> = {};
  for await (const entry of entries) {
    if (wanted.includes(entry.header.name)) files[entry.header.name] = await buffer(entry);
    else entry.resume();
  }
  return files;
}

export async function officialNode(mirror: string, checksums: string, platform: string): Promise<NodeBuild> {
  const stem = `node-${process.version}-${PLATFORMS[platform]}`;
  const isZip = platform.startsWith("windows_");
  const name = `${stem}.${isZip ? "zip" : "tar.gz"}`;
  const archive = await download(mirror, name);
  if (!checksums.split(/\r?\n/).includes(`${sha256(archive)}  ${name}`)) {
    throw new Error(`${name} does not match its published checksum.`);
  }
  const wanted = [`${stem}/${isZip ? "node.exe" : "bin/node"}`, `${stem}/LICENSE`];
  const files = isZip
    ? unzipSync(archive, { filter: (file) => wanted.includes(file.name) })
    : await untar(archive, wanted);
  const [executable, licence] = wanted.map((path) => files[path]);
  if (!executable || !licence) throw new Error(`${name} does not hold ${wanted.join(" and ")}.`);
  return { executable: Buffer.from(executable), licence: Buffer.from(licence).toString() };
}

/** The running Node, with its licence from where its tarballs and its Debian packages keep it. */
export function ownNode(): NodeBuild {
  const prefix = dirname(dirname(process.execPath));
  const licence = ["LICENSE", "share/doc/node/LICENSE", "share/doc/nodejs/copyright"]
    .map((path) => join(prefix, path))
    .find(existsSync);
  return {
    executable: readFileSync(process.execPath),
    licence: licence
      ? readFileSync(licence, "utf8")
      : `Node.js: https://github.com/nodejs/node/blob/${process.version}/LICENSE\n`,
  };
}
