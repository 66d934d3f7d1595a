import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { zipSync } from "fflate";
import { inject } from "postject";
import { COMPANIONS, isProgram, type PackageFiles, PROGRAM, standalonePackage } from "../../src/cli/package-files";
import { PACKED_NAME, splitProgram } from "../../src/runtime/packed";
import { platformName } from "../../src/runtime/platform-name";
import { version } from "../../src/version";
import { ROOT } from "../paths";
import type { NodeBuild } from "./node-builds";
import { signMachO } from "./sign-mach-o";

const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";
const GLIBC_LOADERS = ["/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1"];

/**
 * Without glibc the executable cannot start, and the system only says "no such file". Terraform runs the provider's
 * file whose name sorts first, which is this script, and shows the first line that it prints.
 */
function glibcCheck(node: Buffer): Record<string, string> {
  const loader = GLIBC_LOADERS.find((path) => node.subarray(0, 4096).includes(`\0${path}\0`));
  if (!loader) return {};
  const script = `#!/bin/sh
[ -e ${loader} ] && [ ! -e /etc/alpine-release ] && exec "$0_v${version}" "$@"
echo "This build of ${PROGRAM} needs glibc, which Alpine and some other systems lack: install Node and the npm package instead."
exit 1
`;
  return { [PROGRAM]: script };
}

/** The blob records the paths that it is given, so they are relative. */
function prepareBlob(cwd: string, dist: string, companions: Record<string, string>): Buffer {
  const { launcher, packed } = splitProgram(readFileSync(join(dist, PROGRAM), "utf8"));
  writeFileSync(join(cwd, PROGRAM), launcher);
  writeFileSync(join(cwd, PACKED_NAME), packed);
  writeFileSync(join(cwd, COMPANIONS), JSON.stringify(companions));
  const assets = { [COMPANIONS]: COMPANIONS, [PACKED_NAME]: PACKED_NAME };
  const config = { main: PROGRAM, output: "blob", assets, disableExperimentalSEAWarning: true };
  writeFileSync(join(cwd, "sea.json"), JSON.stringify(config));
  execFileSync(process.execPath, ["--experimental-sea-config", "sea.json"], { cwd, stdio: "pipe" });
  return readFileSync(join(cwd, "blob"));
}

/** The files of one platform's zip: Node with the provider inside it, and what travels with that. */
export async function buildStandalone(platform: string, node: NodeBuild, dist: string): Promise<PackageFiles> {
  if (!node.executable.includes(FUSE)) {
    throw new Error("This Node is linked against a shared libnode, so it cannot stand alone. Use one from nodejs.org.");
  }
  const companions = {
    ...glibcCheck(node.executable),
    LICENSE: readFileSync(join(ROOT, "LICENSE"), "utf8"),
    "LICENSE.node": node.licence,
    "THIRD-PARTY-NOTICES.txt": readFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), "utf8"),
  };
  const scratch = mkdtempSync(join(tmpdir(), "frostmoln-release-"));
  try {
    const path = join(scratch, "node.exe");
    writeFileSync(path, node.executable, { mode: 0o755 });
    const blob = prepareBlob(scratch, dist, companions);
    await inject(path, "NODE_SEA_BLOB", blob, { sentinelFuse: FUSE, machoSegmentName: "NODE_SEA" });
    if (platform.startsWith("darwin_")) writeFileSync(path, signMachO(readFileSync(path), PROGRAM));
    if (platform === platformName && execFileSync(path, ["--version"], { encoding: "utf8" }).trim() !== version) {
      throw new Error(`The executable for ${platform} does not report version ${version}. Run make build.`);
    }
    return standalonePackage(platform, readFileSync(path), companions);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

export function zipOf(files: PackageFiles): Uint8Array {
  // A zip holds local time, so this date gives the same bytes in every time zone.
  const mtime = new Date(2000, 0, 1);
  const entries = Object.entries(files).map(([name, data]) => {
    const mode = isProgram(name) ? 0o100755 : 0o100644;
    return [name, [data, { os: 3, attrs: mode << 16, mtime }]];
  });
  return zipSync(Object.fromEntries(entries));
}
