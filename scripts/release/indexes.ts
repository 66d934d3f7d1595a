// The files that describe a release's zips: for a registry, for a network mirror, and for a project.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { VENDOR_SOURCE } from "../../src/cli/install-flags";
import { HOSTS, PROGRAM, packageHash, sha256 } from "../../src/cli/package-files";
import { version } from "../../src/version";

const STEM = `${PROGRAM}_${version}_`;
export const zipName = (platform: string) => `${STEM}${platform}.zip`;

export interface Zip {
  readonly name: string;
  readonly platform: string;
  readonly checksum: string;
  /** Of its contents, and of the zip itself. */
  readonly hashes: readonly string[];
}

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** Every zip of this version in the directory, so that those built on other machines can be put beside ours. */
export function readZips(directory: string): Zip[] {
  const names = readdirSync(directory).filter((name) => name.startsWith(STEM) && name.endsWith(".zip"));
  return names.sort().map((name) => {
    const data = readFileSync(join(directory, name));
    const checksum = sha256(data);
    const platform = name.slice(STEM.length, -".zip".length);
    try {
      return { name, platform, checksum, hashes: [packageHash(unzipSync(data)), `zh:${checksum}`] };
    } catch (cause) {
      throw new Error(`${join(directory, name)} is damaged. Delete it, and build again.`, { cause });
    }
  });
}

export function writeRegistryFiles(directory: string, zips: readonly Zip[], key: string | undefined): void {
  const manifest = json({ version: 1, metadata: { protocol_versions: ["6.0"] } });
  const listed = [...zips, { name: `${STEM}manifest.json`, checksum: sha256(manifest) }];
  const sums = join(directory, `${STEM}SHA256SUMS`);
  writeFileSync(join(directory, `${STEM}manifest.json`), manifest);
  writeFileSync(sums, listed.map(({ name, checksum }) => `${checksum}  ${name}\n`).join(""));
  rmSync(`${sums}.sig`, { force: true });
  if (!key) return;
  try {
    execFileSync("gpg", ["--local-user", key, "--output", `${sums}.sig`, "--detach-sign", sums], { stdio: "inherit" });
  } catch (cause) {
    throw new Error(`gpg could not sign with GPG_KEY=${key}. Check that gpg --list-secret-keys lists it.`, { cause });
  }
}

/** The directory itself is the mirror, so each zip is stored once. Versions released into it earlier stay listed. */
export function writeMirror(directory: string, zips: readonly Zip[]): void {
  const archives = zips.map(({ platform, name, hashes }) => [platform, { url: `../../../${name}`, hashes }]);
  for (const host of Object.values(HOSTS)) {
    const folder = join(directory, host, VENDOR_SOURCE);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${version}.json`), json({ archives: Object.fromEntries(archives) }));
    const versions = readdirSync(folder).flatMap((name) => /^(\d.*)\.json$/.exec(name)?.[1] ?? []);
    const index = { versions: Object.fromEntries(versions.sort().map((one) => [one, {}])) };
    writeFileSync(join(folder, "index.json"), json(index));
  }
}

/** Terraform accepts a package that has any one of the hashes. */
export function writeLockFiles(directory: string, hashes: readonly string[]): void {
  const lines = hashes.toSorted().map((hash) => `    "${hash}",\n`);
  for (const [cli, host] of Object.entries(HOSTS)) {
    const block = `provider "${host}/${VENDOR_SOURCE}" {\n  version = "${version}"\n  hashes = [\n${lines.join("")}  ]\n}\n`;
    writeFileSync(join(directory, `${cli}.lock.hcl`), block);
  }
}
