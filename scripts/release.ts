// Builds the zips that need no Node, and all that a registry, a network mirror and a team's lock file need with them.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { PROGRAM, packageHash, scriptPackage } from "../src/cli/package-files";
import { messageOf } from "../src/runtime/errors";
import { platformName } from "../src/runtime/platform-name";
import { ROOT } from "./paths";
import { readZips, writeLockFiles, writeMirror, writeRegistryFiles, zipName } from "./release/indexes";
import { download, officialNode, ownNode, PLATFORMS } from "./release/node-builds";
import { buildStandalone, zipOf } from "./release/standalone";

const [output = join(ROOT, "release"), dist = join(ROOT, "dist")] = process.argv.slice(2);
const mirror = process.env.NODEJS_ORG_MIRROR || "https://nodejs.org/dist";
const asked = process.env.PLATFORMS?.toLowerCase().match(/[^\s,]+/g);

/** For each platform to build, how to get its Node. */
async function nodeSources() {
  const known = Object.keys(PLATFORMS);
  const unknown = asked?.find((platform) => !known.includes(platform));
  if (unknown) throw new Error(`PLATFORMS takes ${known.join(", ")}, not ${JSON.stringify(unknown)}.`);
  try {
    const checksums = String(await download(mirror, "SHASUMS256.txt"));
    return (asked ?? known).map((platform) => ({ platform, node: () => officialNode(mirror, checksums, platform) }));
  } catch (error) {
    if (asked?.some((platform) => platform !== platformName)) throw error;
    console.error(`${messageOf(error)} Building only ${platformName}, from this machine's Node.`);
    return [{ platform: platformName, node: async () => ownNode() }];
  }
}

async function release(directory: string): Promise<void> {
  // Nothing is written until all are built, so a failed download leaves an earlier release whole.
  const built = new Map<string, Uint8Array>();
  for (const { platform, node } of await nodeSources()) {
    console.log(`Building ${platform} with Node ${process.version}`);
    built.set(zipName(platform), zipOf(await buildStandalone(platform, await node(), dist)));
  }
  mkdirSync(directory, { recursive: true });
  for (const [name, zip] of built) writeFileSync(join(directory, name), zip);

  const zips = readZips(directory);
  const npmHash = packageHash(scriptPackage(readFileSync(join(dist, PROGRAM), "utf8")));
  writeMirror(directory, zips);
  writeLockFiles(directory, [npmHash, ...zips.flatMap(({ hashes }) => hashes)]);
  writeRegistryFiles(directory, zips, process.env.GPG_KEY);
  for (const { name } of zips)
    console.log(`${join(directory, name)}${built.has(name) ? "" : " (from an earlier build)"}`);
}

release(resolve(output)).catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
