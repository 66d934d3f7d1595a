// Builds one executable that needs no Node, for this platform, and packs it as a provider registry expects.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { zipSync } from "fflate";
import { inject } from "postject";
import { platformName } from "../src/runtime/platform-name";
import { version } from "../src/version";
import { EXECUTABLE, ROOT } from "./paths";

const [output = join(ROOT, "release"), dist = join(ROOT, "dist")] = process.argv.slice(2);

const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

async function singleExecutable(scratch: string): Promise<Buffer> {
  const config = join(scratch, "sea.json");
  const blob = join(scratch, "sea.blob");
  const executable = join(scratch, "node");
  const main = resolve(dist, EXECUTABLE);
  writeFileSync(config, JSON.stringify({ main, output: blob, disableExperimentalSEAWarning: true }));
  execFileSync(process.execPath, ["--experimental-sea-config", config], { stdio: "pipe" });
  copyFileSync(process.execPath, executable);
  chmodSync(executable, 0o755);
  if (!readFileSync(executable).includes(FUSE)) {
    throw new Error("This Node is linked against a shared libnode, so it cannot stand alone. Use one from nodejs.org.");
  }
  const onMac = process.platform === "darwin";
  if (onMac) execFileSync("codesign", ["--remove-signature", executable]);
  await inject(executable, "NODE_SEA_BLOB", readFileSync(blob), { sentinelFuse: FUSE, machoSegmentName: "NODE_SEA" });
  if (onMac) execFileSync("codesign", ["--sign", "-", executable]);
  return readFileSync(executable);
}

/** Node's own licence, from where its tarballs and its Debian packages keep it. */
function nodeLicence(): Buffer {
  const prefix = dirname(dirname(process.execPath));
  for (const path of ["LICENSE", "share/doc/node/LICENSE", "share/doc/nodejs/copyright"]) {
    try {
      return readFileSync(join(prefix, path));
    } catch {}
  }
  return Buffer.from(`Node.js: https://github.com/nodejs/node/blob/${process.version}/LICENSE\n`);
}

async function release(directory: string): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), "frostmoln-release-"));
  const executable = await singleExecutable(scratch).finally(() => rmSync(scratch, { recursive: true }));
  const unixMode = (mode: number) => ({ os: 3, attrs: mode << 16 });
  const zip = zipSync({
    [`${EXECUTABLE}_v${version}${process.platform === "win32" ? ".exe" : ""}`]: [executable, unixMode(0o100755)],
    LICENSE: [readFileSync(join(ROOT, "LICENSE")), unixMode(0o100644)],
    "LICENSE.node": [nodeLicence(), unixMode(0o100644)],
    "THIRD-PARTY-NOTICES.txt": [readFileSync(join(dist, "THIRD-PARTY-NOTICES.txt")), unixMode(0o100644)],
  });
  const stem = `${EXECUTABLE}_${version}`;
  const files = {
    [`${stem}_${platformName}.zip`]: zip,
    [`${stem}_manifest.json`]: `${JSON.stringify({ version: 1, metadata: { protocol_versions: ["6.0"] } }, null, 2)}\n`,
  };
  const sums = Object.entries(files).map(
    ([name, data]) => `${createHash("sha256").update(data).digest("hex")}  ${name}\n`,
  );
  mkdirSync(directory, { recursive: true });
  for (const [name, data] of Object.entries({ ...files, [`${stem}_SHA256SUMS`]: sums.join("") })) {
    writeFileSync(join(directory, name), data);
    console.log(join(directory, name));
  }
}

release(resolve(output));
